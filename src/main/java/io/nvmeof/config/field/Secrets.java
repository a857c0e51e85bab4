package io.nvmeof.config.field;

import io.nvmeof.nvme.DhchapKey;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Finds a key that was pasted where none belongs, so that it is neither stored as a name nor repeated. */
public final class Secrets {
    public static final String PLACEHOLDER = "(a key)";
    public static final String MISPLACED =
            "holds a key, which belongs in quotes in the dhchapKey of a host: {hostNqn: ..., dhchapKey: '...'}";

    /** The Base64 of a secret of 32, 48 or 64 bytes with its checksum. */
    private static final List<Integer> SECRET_CHARS = List.of(48, 72, 92);

    /** Its type, time and length always give this start and this length. */
    public static final String CEPH_KEY = "AQ[A-Za-z0-9+/]{36}==";

    /** A key by its prefix, even if damaged, and any Base64 that is long enough to hold a secret. */
    private static final Pattern CANDIDATE = Pattern.compile(
            "(?<prefixed>(?:DHHC|NVMeTLSkey)\\p{Pd}1:\\h*+(?:\\d++:\\h*+)?[\\w+/=:%]++|" + CEPH_KEY + ")"
                    + "|(?<![a-z0-9+/])[a-z0-9+/]{48,}+=*+",
            Pattern.CASE_INSENSITIVE);

    private Secrets() {}

    public static boolean holdsKey(String text) {
        return CANDIDATE.matcher(text).results().anyMatch(Secrets::isKey);
    }

    public static String withoutKeys(String text) {
        return CANDIDATE
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(isKey(match) ? PLACEHOLDER : match.group()));
    }

    /** Without its prefix, only the checksum tells a key from a long name. */
    private static boolean isKey(MatchResult candidate) {
        String text = candidate.group();
        return candidate.group("prefixed") != null
                || SECRET_CHARS.stream()
                        .filter(length -> length <= text.length())
                        .anyMatch(length -> isSecret(text.substring(0, length))
                                || isSecret(text.substring(text.length() - length)));
    }

    private static boolean isSecret(String base64) {
        try {
            var _ = DhchapKey.parse("DHHC-1:00:" + base64 + ":");
            return true;
        } catch (IllegalArgumentException notAKey) {
            return false;
        }
    }

    public static void refuseIn(String field, String text) {
        if (holdsKey(text)) {
            throw ConfigException.invalid(field, MISPLACED);
        }
    }

    /** The lines of a file of tokens or keys, without blank ones and comments. */
    public static List<String> linesOf(byte[] file) throws IOException {
        return new UnicodeReader(new ByteArrayInputStream(file))
                .readAllLines().stream()
                        .map(Fields::trim)
                        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                        .toList();
    }
}
