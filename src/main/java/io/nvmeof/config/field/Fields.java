package io.nvmeof.config.field;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks on single values. Each names its field when it refuses. */
public final class Fields {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,62}");

    private static final Pattern ZERO_FRACTION = Pattern.compile("\\.0+$");

    private static final Pattern DECIMAL = Pattern.compile("\\d{1,9}(\\.\\d{1,9})?");

    private Fields() {}

    public static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw invalid(field, "is required");
        }
        return value;
    }

    public static int inRange(String field, int value, int min, int max) {
        if (value < min || value > max) {
            throw invalid(field, "must be from " + min + " to " + max + ", not " + value);
        }
        return value;
    }

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    public static String name(String field, String name) {
        Secrets.refuseIn(field, name);
        if (!isName(name)) {
            throw invalid(
                    field,
                    quote(name)
                            + " must be 1 to 63 letters, digits, '.', '_' or '-', and start with a letter or digit");
        }
        return name;
    }

    public static String nqn(String field, String nqn) {
        text(field, nqn, Limits.NQN_BYTES);
        if (!nqn.equals(trim(nqn))) {
            throw invalid(field, quote(nqn) + " must not start or end with a space");
        }
        if (nqn.equals(".") || nqn.equals("..")) {
            throw invalid(field, quote(nqn) + " cannot be named in a URL");
        }
        return nqn;
    }

    public static String text(String field, String text, int maxBytes) {
        int bytes = text.getBytes(UTF_8).length;
        if (bytes == 0 || bytes > maxBytes) {
            throw invalid(field, "must be 1 to " + maxBytes + " bytes of UTF-8, not " + bytes);
        }
        for (int c : text.codePoints().toArray()) {
            if (Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE) {
                throw invalid(field, "must not contain the character U+%04X".formatted(c));
            }
        }
        return text;
    }

    public static String ascii(String field, String text, int maxLength) {
        if (text.isEmpty() || text.length() > maxLength || !text.chars().allMatch(c -> c >= ' ' && c <= '~')) {
            throw invalid(field, quote(text) + " must be 1 to " + maxLength + " printable ASCII characters");
        }
        return text;
    }

    /** A list of names, sorted and with each once; null stays null. */
    public static @Nullable List<String> names(
            String field, @Nullable List<String> names, int limit, BinaryOperator<String> check) {
        if (names != null && names.size() > limit) {
            throw invalid(field, "has " + names.size() + " entries; the limit is " + limit);
        }
        return names == null
                ? null
                : names.stream()
                        .map(name -> check.apply(field, name))
                        .sorted()
                        .distinct()
                        .toList();
    }

    /** Refuses a body whose own name differs from the one in its URL. */
    public static <T> void matches(String field, @Nullable T inBody, T inUrl) {
        if (inBody != null && !inBody.equals(inUrl)) {
            throw invalid(field, quote(inBody.toString()) + " differs from " + quote(inUrl.toString()) + " in the URL");
        }
    }

    /** Drops padding, which includes the no-break spaces that come with pasted text. */
    public static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isPadding(text.charAt(start))) {
            start++;
        }
        while (end > start && isPadding(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isPadding(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }

    /** Reads a truth value as JSON, YAML or configfs spells it. */
    public static boolean flag(String field, String text) {
        return switch (ZERO_FRACTION.matcher(trim(text)).replaceFirst("").toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw invalid(field, "must be true or false, not " + quote(text));
        };
    }

    /** Reads a decimal whole number. */
    public static int integer(String field, String text) {
        try {
            return Integer.parseInt(ZERO_FRACTION.matcher(trim(text)).replaceFirst(""));
        } catch (NumberFormatException e) {
            throw invalid(field, "must be a whole number below 2147483648, not " + quote(text));
        }
    }

    /** Reads a number such as 2 or 1.5. */
    public static BigDecimal decimal(String field, String text) {
        if (!DECIMAL.matcher(trim(text)).matches()) {
            throw invalid(field, "must be a number such as 2 or 1.5, not " + quote(text));
        }
        return new BigDecimal(new BigDecimal(trim(text)).stripTrailingZeros().toPlainString());
    }

    /** An absolute path, normalised, with its links not resolved. */
    public static String path(String field, String text) {
        Path path;
        try {
            path = Path.of(text(field, text, Limits.PATH_BYTES));
        } catch (InvalidPathException e) {
            throw invalid(field, quote(text) + " needs a UTF-8 locale; start the target with LANG=C.UTF-8");
        }
        if (!path.isAbsolute()) {
            throw invalid(field, quote(text) + " must be an absolute path under a storage root");
        }
        for (Path name : path) {
            if (name.toString().equals("..")) {
                throw invalid(field, quote(text) + " must not contain '..'");
            }
        }
        return path.normalize().toString();
    }

    /** Leaves out a label whose value is null. */
    public static SortedMap<String, String> labels(@Nullable Map<String, @Nullable String> stated) {
        SortedMap<String, String> labels = new TreeMap<>();
        if (stated != null) {
            stated.forEach((name, value) -> {
                if (value != null) {
                    Secrets.refuseIn("labels", name + " " + value);
                    labels.put(
                            text("labels", trim(name), Limits.LABEL_BYTES),
                            text("labels." + name, value, Limits.LABEL_BYTES));
                }
            });
        }
        if (labels.size() > Limits.LABELS) {
            throw invalid("labels", "has " + labels.size() + " entries; the limit is " + Limits.LABELS);
        }
        return labels.isEmpty() ? Collections.emptySortedMap() : Collections.unmodifiableSortedMap(labels);
    }

    /** How the API spells a constant, such as {@code non-optimized}. */
    public static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Reads a constant's label, in any letter case and with or without its dashes. */
    public static <E extends Enum<E>> E choice(String field, String text, Class<E> type) {
        String wanted = text.replace("-", "").replace("_", "");
        List<E> choices = List.of(type.getEnumConstants());
        return choices.stream()
                .filter(choice -> choice.name().replace("_", "").equalsIgnoreCase(wanted))
                .findAny()
                .orElseThrow(() -> invalid(
                        field,
                        "must be one of " + choices.stream().map(Fields::label).collect(Collectors.joining(", "))
                                + "; not " + quote(text)));
    }
}
