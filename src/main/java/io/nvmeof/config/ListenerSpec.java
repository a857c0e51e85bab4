package io.nvmeof.config;

import org.jspecify.annotations.Nullable;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;

/** A listener as an operator writes it. */
@JsonIgnoreProperties("status")
public record ListenerSpec(
        @Nullable String name,
        @Nullable String address,
        @Nullable Integer port,
        @Nullable Integer probePort) {}
