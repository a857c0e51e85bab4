package io.nvmeof.config.field;

import com.fasterxml.jackson.annotation.JsonValue;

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
