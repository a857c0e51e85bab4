package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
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
        return REFERENCE.matcher(text).replaceAll(match -> {
            if (match.group().startsWith("$$")) {
                return Matcher.quoteReplacement("${");
            }
            if (match.group(1) == null) {
                throw invalid(field, "write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${");
            }
            return Matcher.quoteReplacement(valueOf(field, match.group(1), match.group(2)));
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

    /** Expands every text under {@code node}, in place. */
    JsonNode expand(String field, JsonNode node) {
        if (node instanceof ObjectNode object) {
            for (Map.Entry<String, JsonNode> entry : object.properties()) {
                entry.setValue(
                        expand(field.isEmpty() ? entry.getKey() : field + "." + entry.getKey(), entry.getValue()));
            }
        } else if (node instanceof ArrayNode array) {
            for (int i = 0; i < array.size(); i++) {
                array.set(i, expand(field + "[" + i + "]", array.get(i)));
            }
        } else if (node.isTextual()) {
            return new TextNode(expand(field, node.textValue()));
        }
        return node;
    }
}
