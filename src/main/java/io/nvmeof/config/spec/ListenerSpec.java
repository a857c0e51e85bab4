package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A listener as an operator writes it.
 *
 * @param anaStates by group; a null state, as a merge patch leaves one, is no entry
 */
@JsonIgnoreProperties("status")
public record ListenerSpec(
        @Nullable String name,
        @Nullable String transport,
        @Nullable String address,
        @Nullable Integer port,
        @Nullable String advertisedAddress,
        @Nullable Integer probePort,
        @Nullable Integer tos,
        @Nullable Integer portId,
        @Nullable String discovery,
        @JsonSetter(contentNulls = Nulls.SET) @Nullable Map<String, @Nullable String> anaStates) {}
