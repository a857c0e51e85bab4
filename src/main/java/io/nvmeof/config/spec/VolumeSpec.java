package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A volume as an operator writes it.
 *
 * @param labels a null value, as a merge patch leaves one, is no entry
 * @param path a file to adopt
 * @param namespace one whose file to adopt
 * @param existing whether its image is in the pool already, so that none may be made
 * @param snapshots those that are adopted with an existing volume
 */
@JsonIgnoreProperties("status")
public record VolumeSpec(
        @Nullable String name,
        @Nullable String pool,
        BackendSpec.@Nullable Size size,
        @Nullable Integer blockSize,
        @JsonSetter(contentNulls = Nulls.SET) @Nullable Map<String, @Nullable String> labels,
        @Nullable Boolean preallocate,
        @Nullable Source source,
        @Nullable String path,
        @Nullable Exporter namespace,
        @Nullable Boolean existing,
        @Nullable List<SnapshotSpec> snapshots) {
    public record Source(@Nullable String volume, @Nullable String snapshot) {}

    public record Exporter(
            @Nullable String subsystem, @Nullable Integer nsid) {}
}
