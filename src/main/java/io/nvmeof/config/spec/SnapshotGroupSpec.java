package io.nvmeof.config.spec;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks for snapshots of several volumes at one instant. */
public record SnapshotGroupSpec(
        @Nullable List<String> volumes, @Nullable Map<String, @Nullable String> labels) {}
