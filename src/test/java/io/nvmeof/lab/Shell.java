package io.nvmeof.lab;

import java.util.Arrays;
import java.util.Collection;
import java.util.stream.Collectors;

/** Puts values into shell scripts so that they stay values. */
public final class Shell {
    private Shell() {}

    /** One shell word. */
    public static String quote(Object value) {
        return "'" + value.toString().replace("'", "'\\''") + "'";
    }

    /**
     * Replaces each {@code %s} by its argument as one word, or for a collection as one word per element. With no
     * arguments the script is left as it is.
     */
    public static String format(String script, Object... arguments) {
        if (arguments.length == 0) {
            return script;
        }
        return script.formatted(Arrays.stream(arguments).map(Shell::words).toArray());
    }

    private static String words(Object argument) {
        return argument instanceof Collection<?> values
                ? values.stream().map(Shell::quote).collect(Collectors.joining(" "))
                : quote(argument);
    }
}
