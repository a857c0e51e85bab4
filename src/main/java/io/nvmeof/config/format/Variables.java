package io.nvmeof.config.format;

import static io.nvmeof.config.field.ConfigException.invalid;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.field.Limits;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Expands <code>${NAME}</code> and <code>${NAME:-default}</code>; <code>$${</code> stands for <code>${</code>. It works
 * on parsed values, so a variable cannot change a document's structure, and one in a comment is left alone.
 */
public record Variables(Map<String, String> environment) {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$\\{|\\$\\{(?:(\\w+)(?::-([^{}]*))?})?");

    String expand(String field, String text) {
        int[] added = {0};
        return REFERENCE.matcher(text).replaceAll(match -> {
            if (match.group().startsWith("$$")) {
                return Matcher.quoteReplacement("${");
            }
            if (match.group(1) == null) {
                throw invalid(field, "write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${");
            }
            String value = valueOf(field, match.group(1), match.group(2));
            added[0] += value.length();
            DocumentSize.check(added[0], Limits.VALUE_CHARS, "characters in one value");
            return Matcher.quoteReplacement(value);
        });
    }

    private String valueOf(String field, String name, @Nullable String fallback) {
        if (name.equals("NVMEOF_API_TOKEN")) {
            throw invalid(field, "the variable " + name + " is a secret, and is never expanded");
        }
        String value = environment.getOrDefault(name, "");
        if (!value.isEmpty()) {
            return value;
        }
        if (fallback == null) {
            throw invalid(field, "the environment variable " + name + " is not set, or is empty");
        }
        return fallback;
    }

    /** Expands every text of a document, in place. */
    void expandAll(JsonNode document) {
        // Counted again, since a short reference can stand for a long value.
        DocumentSize size = new DocumentSize();
        Documents.replaceTexts(document, text -> {
            String expanded = expand("", text);
            size.scalar(expanded.length());
            return expanded;
        });
    }
}
