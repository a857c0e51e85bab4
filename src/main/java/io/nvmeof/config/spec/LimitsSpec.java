package io.nvmeof.config.spec;

import org.jspecify.annotations.Nullable;

/** The limits of a host or a namespace as an operator writes them. */
public record LimitsSpec(@Nullable Integer iops, BackendSpec.@Nullable Size bytesPerSecond) {}
