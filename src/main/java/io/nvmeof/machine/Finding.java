package io.nvmeof.machine;

import org.jspecify.annotations.Nullable;

/**
 * The result of one check.
 *
 * @param state ok, warning or failed
 * @param fix null if there is nothing to do
 */
public record Finding(
        String check, String state, String detail, @Nullable String fix) {
    public static final String FAILED = "failed";
    public static final String WARNING = "warning";

    public static Finding ok(String check, String detail) {
        return new Finding(check, "ok", detail, null);
    }

    public static Finding warning(String check, String detail, String fix) {
        return new Finding(check, WARNING, detail, fix);
    }

    public static Finding failed(String check, String detail, String fix) {
        return new Finding(check, FAILED, detail, fix);
    }
}
