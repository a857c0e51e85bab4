package io.nvmeof.api.data;

import static io.nvmeof.config.field.ConfigException.invalid;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Part of a stream, up to and not including {@code to}. */
record ByteRange(long from, long to, long total) {
    private static final Pattern ASKED = Pattern.compile("(?i)bytes *= *(\\d{1,18})? *- *(\\d{1,18})?");
    private static final Pattern SENT = Pattern.compile("(?i)bytes[ =]+(\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

    /** Reads a Range header. As HTTP has it, one that is not understood, or names several, asks for the whole. */
    static Optional<ByteRange> asked(String header, long total) {
        Matcher range = ASKED.matcher(header.strip());
        if (!range.matches() || (range.group(1) == null && range.group(2) == null)) {
            return Optional.empty();
        } else if (range.group(1) == null) {
            return Optional.of(new ByteRange(Math.max(0, total - Long.parseLong(range.group(2))), total, total));
        }
        return Optional.of(new ByteRange(
                Long.parseLong(range.group(1)),
                range.group(2) == null ? total : Math.min(total, Long.parseLong(range.group(2)) + 1),
                total));
    }

    /** Reads a Content-Range header. */
    static ByteRange sent(String header) {
        Matcher parts = SENT.matcher(header.strip());
        ByteRange range = parts.matches()
                ? new ByteRange(
                        Long.parseLong(parts.group(1)),
                        Long.parseLong(parts.group(2)) + 1,
                        Long.parseLong(parts.group(3)))
                : null;
        if (range == null || range.isEmpty() || range.to > range.total) {
            throw invalid(
                    "Content-Range", "must be 'bytes FIRST-LAST/TOTAL', with the length of the whole upload as TOTAL");
        }
        return range;
    }

    boolean isEmpty() {
        return from >= to;
    }

    String header() {
        return "bytes " + (isEmpty() ? "*" : from + "-" + (to - 1)) + "/" + total;
    }
}
