package io.nvmeof.drive.identity;

import io.nvmeof.storage.Marks;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a target writes into a file's extended attribute when it begins and ends writing to it.
 *
 * @param disk the first of the disk's names
 * @param token new each time: eight digits that count the file's tags, and eight random ones
 */
record Tag(String disk, String token) {
    /** It starts with the version of its form. */
    private static final Pattern FORM = Pattern.compile("1 ([-@0-9a-f]{1,40}) ([0-9a-f]{16})");

    private static final int COUNT_DIGITS = 8;

    static Tag after(@Nullable Tag previous, String disk) {
        HexFormat hex = HexFormat.of();
        int count = previous == null ? 0 : countIn(previous.token()) + 1;
        return new Tag(
                disk,
                hex.toHexDigits(count)
                        + hex.toHexDigits(ThreadLocalRandom.current().nextInt()));
    }

    boolean isLaterThan(String otherToken) {
        return countIn(token) - countIn(otherToken) > 0;
    }

    private static int countIn(String token) {
        return HexFormat.fromHexDigits(token, 0, COUNT_DIGITS);
    }

    static @Nullable Tag on(Marks marks) {
        Matcher parts = FORM.matcher(marks.tag().orElse(""));
        return parts.matches() ? new Tag(parts.group(1), parts.group(2)) : null;
    }

    /** Returns whether the file took it. */
    boolean writeTo(Marks marks) {
        return marks.setTag("1 " + disk + " " + token);
    }
}
