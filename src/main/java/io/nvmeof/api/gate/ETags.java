package io.nvmeof.api.gate;

import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Entity tags. One covers an object's own fields and not its status, so it changes only when someone changes them. */
public final class ETags {
    private static final int BYTES = 16;

    private ETags() {}

    public static String of(Object spec) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            Documents.write(spec, new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            return '"' + HexFormat.of().formatHex(digest.digest(), 0, BYTES) + '"';
        } catch (NoSuchAlgorithmException | IOException e) {
            throw new AssertionError("every JDK has SHA-256, and every spec is JSON", e);
        }
    }

    /** Whether an If-Match or If-None-Match header names the object, which is null if it does not exist. */
    static boolean matches(List<String> headers, @Nullable Object spec) {
        if (spec == null) {
            return false;
        }
        String tag = of(spec);
        return headers.stream()
                .flatMap(header -> Stream.of(header.split(",")))
                .map(listed -> listed.strip().replaceFirst("^W/", ""))
                .anyMatch(listed -> listed.equals("*") || tag.equals(listed) || tag.equals('"' + listed + '"'));
    }
}
