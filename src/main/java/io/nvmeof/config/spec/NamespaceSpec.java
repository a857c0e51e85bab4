package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A namespace as an operator writes it. */
@JsonIgnoreProperties("status")
public record NamespaceSpec(
        @Nullable Integer nsid,
        @Nullable BackendSpec backend,
        @Nullable Integer blockSize,
        @Nullable String uuid,
        @Nullable String nguid,
        @Nullable String eui64,
        @Nullable Boolean readOnly,
        @Nullable Boolean enabled,
        @Nullable Integer anaGroup,
        @Nullable Boolean shared,
        @Nullable List<String> hosts,
        @Nullable LimitsSpec limits) {}
