package io.nvmeof.config.spec;

import org.jspecify.annotations.Nullable;

/**
 * A key as an operator writes it.
 *
 * @param text null if the operator wrote {@code null}, to clear the key
 */
public record KeySpec(@Nullable String text) {
    public static final KeySpec CLEAR = new KeySpec(null);

    @Override
    public String toString() {
        return "(a key)";
    }
}
