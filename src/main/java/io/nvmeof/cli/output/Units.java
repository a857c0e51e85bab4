package io.nvmeof.cli.output;

import io.nvmeof.cli.client.Node;
import java.util.ArrayList;
import java.util.List;

/** Numbers and words as people read and paste them. */
public final class Units {
    private static final String PREFIXES = "KMGTPE";

    private Units() {}

    /** Such as {@code 1.5GiB}, which an option takes too. */
    public static String bytes(long bytes) {
        int power = bytes < 1024 ? 0 : (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
        if (power == 0) {
            return bytes + "B";
        }
        long tenths = Math.round(bytes * 10.0 / (1L << (10 * power)));
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + PREFIXES.charAt(power - 1) + "iB";
    }

    /** Empty for none. */
    public static String limits(Node limits) {
        List<String> parts = new ArrayList<>();
        if (limits.at("iops").exists()) {
            parts.add(limits.text("iops") + " IOPS");
        }
        if (limits.at("bytesPerSecond").exists()) {
            parts.add(bytes(limits.number("bytesPerSecond")) + "/s");
        }
        return String.join(" and ", parts);
    }

    /** One word for a shell, whatever it holds. */
    public static String word(String text) {
        return text.matches("[\\w.:/=@%+,-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
