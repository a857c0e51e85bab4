package io.nvmeof.config;

import io.nvmeof.nvme.DhchapKey;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a key that was pasted where none belongs, so that it is neither stored as a name nor repeated. */
final class Secrets {
    static final String PLACEHOLDER = "(a key)";

    /** A key by its prefix, even if damaged, and Base64 as long as a secret of 32, 48 or 64 bytes with its checksum. */
    private static final Pattern CANDIDATE = Pattern.compile(
            "(?<prefixed>(?:DHHC|NVMeTLSkey)\\p{Pd}1:\\h*+(?:\\d++:\\h*+)?[\\w+/=:%]++)"
                    + "|(?<![a-z0-9+/])(?:[a-z0-9+/]{48}|[a-z0-9+/]{70}==|[a-z0-9+/]{91}=)(?![a-z0-9+/])",
            Pattern.CASE_INSENSITIVE);

    private Secrets() {}

    static boolean holdsKey(String text) {
        return CANDIDATE.matcher(text).results().anyMatch(Secrets::isKey);
    }

    static String withoutKeys(String text) {
        return CANDIDATE
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(isKey(match) ? PLACEHOLDER : match.group()));
    }

    /** Without its prefix, only the checksum tells a key from a long name. */
    private static boolean isKey(MatchResult candidate) {
        if (candidate.group("prefixed") != null) {
            return true;
        }
        try {
            var _ = DhchapKey.parse("DHHC-1:00:" + candidate.group() + ":");
            return true;
        } catch (IllegalArgumentException notAKey) {
            return false;
        }
    }

    static void refuseIn(String field, String text) {
        if (holdsKey(text)) {
            throw ConfigException.invalid(
                    field, "holds a key, which belongs in the dhchapKey of a host: {hostNqn: ..., dhchapKey: ...}");
        }
    }
}
