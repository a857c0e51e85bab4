package io.nvmeof.config.format;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads sizes such as {@code 4096}, {@code 1GiB} or {@code 1.5 TB}. */
public final class Sizes {
    private static final String PREFIXES = "KMGTP";
    private static final Pattern SIZE = Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\h?(?:([KMGTP])(I|IB|B)?|B)?");

    private Sizes() {}

    /** {@code GB} is decimal. {@code GiB}, {@code Gi} and, as for truncate(1), {@code G} are binary. */
    public static long bytes(String field, String text) {
        Matcher size = SIZE.matcher(Fields.trim(text).toUpperCase(Locale.ROOT));
        if (!size.matches()) {
            throw invalid(field, quote(text) + " is not a size; write a number of bytes, or one such as 512MiB or 2TB");
        }
        BigDecimal bytes = new BigDecimal(size.group(1));
        if (size.group(2) != null) {
            BigDecimal base = BigDecimal.valueOf("B".equals(size.group(3)) ? 1000 : 1024);
            bytes = bytes.multiply(base.pow(PREFIXES.indexOf(size.group(2)) + 1));
        }
        if (bytes.compareTo(BigDecimal.ONE) < 0 || bytes.compareTo(BigDecimal.valueOf(Limits.BACKEND_BYTES)) > 0) {
            throw invalid(field, "must be from 1 byte to 1024PiB, not " + quote(text));
        }
        return bytes.longValue();
    }
}
