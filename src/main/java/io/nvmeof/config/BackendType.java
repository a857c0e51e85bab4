package io.nvmeof.config;

import com.fasterxml.jackson.annotation.JsonValue;
import io.nvmeof.config.field.Fields;

/** Where a namespace keeps its blocks. */
public enum BackendType {
    FILE,
    DEVICE,
    MEMORY,
    NULL,
    VOLUME;

    @JsonValue
    public String label() {
        return Fields.label(this);
    }
}
