package io.nvmeof.config;

import com.fasterxml.jackson.annotation.JsonValue;

/** Where a namespace keeps its blocks. */
public enum BackendType {
    FILE,
    DEVICE,
    MEMORY,
    NULL;

    @JsonValue
    public String label() {
        return Fields.label(this);
    }
}
