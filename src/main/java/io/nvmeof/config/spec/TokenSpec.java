package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import org.jspecify.annotations.Nullable;

/** A named token as an operator writes it. */
@JsonIgnoreProperties({"status", "token"})
public record TokenSpec(@Nullable String name, @Nullable String role) {}
