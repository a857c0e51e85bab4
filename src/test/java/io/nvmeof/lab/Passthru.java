package io.nvmeof.lab;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what nvme-cli prints of a command's completion. */
public final class Passthru {
    private static final Pattern STATUS = Pattern.compile("NVMe status: .*\\(0x(\\p{XDigit}+)\\)");
    private static final Pattern RESULT = Pattern.compile("result: 0x(\\p{XDigit}+)");
    private static final int TYPE_AND_CODE = 0x7ff;

    private Passthru() {}

    /** The status code type and the status code, as in {@code 0x109}; 0 for success. */
    public static int status(Result result) {
        return result.succeeded() ? 0 : find(STATUS, result) & TYPE_AND_CODE;
    }

    /** Dword 0 of an {@code admin-passthru} or {@code io-passthru} that must have succeeded. */
    public static int dword0(Result result) {
        return find(RESULT, result.orThrow());
    }

    private static int find(Pattern pattern, Result result) {
        Matcher matcher = pattern.matcher(result.text());
        if (!matcher.find()) {
            throw new AssertionError("The target gave no completion: " + result);
        }
        return Integer.parseUnsignedInt(matcher.group(1), 16);
    }
}
