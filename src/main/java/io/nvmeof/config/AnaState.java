package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How good a path one listener is to the namespaces of one ANA group. */
public enum AnaState {
    OPTIMIZED,
    NON_OPTIMIZED,
    INACCESSIBLE;

    static AnaState of(String field, String text) {
        String label = text.toLowerCase(Locale.ROOT).replace('_', '-');
        for (AnaState state : values()) {
            if (state.label().equals(label)) {
                return state;
            }
        }
        throw invalid(field, "must be optimized, non-optimized or inaccessible, not " + quote(text));
    }

    @JsonValue
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
