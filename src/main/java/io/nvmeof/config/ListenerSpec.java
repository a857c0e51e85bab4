package io.nvmeof.config;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import org.jspecify.annotations.Nullable;

/** A listener as an operator writes it. */
@JsonIgnoreProperties("status")
public record ListenerSpec(
        @Nullable String name,
        @Nullable String address,
        @Nullable Integer port,
        @Nullable Integer probePort) {}
