package io.nvmeof.config;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** Where a namespace keeps its blocks. */
public enum BackendType {
    FILE,
    DEVICE,
    MEMORY,
    NULL;

    static BackendType of(String text) {
        for (BackendType type : values()) {
            if (type.name().equalsIgnoreCase(text)) {
                return type;
            }
        }
        throw ConfigException.invalid(
                "backend.type", "must be file, device, memory or null, not " + ConfigException.quote(text));
    }

    public boolean hasPath() {
        return this == FILE || this == DEVICE;
    }

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
