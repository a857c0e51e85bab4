package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as an operator writes it.
 *
 * @param existing whether it is in the pool already, so that none may be taken
 * @param createdAt counts only for one that exists
 */
@JsonIgnoreProperties("status")
public record SnapshotSpec(
        @Nullable String name,
        @JsonSetter(contentNulls = Nulls.SET) @Nullable Map<String, @Nullable String> labels,
        @Nullable Boolean existing,
        @Nullable String createdAt) {}
