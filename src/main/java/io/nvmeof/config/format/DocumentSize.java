package io.nvmeof.config.format;

import static io.nvmeof.config.field.ConfigException.invalid;

import io.nvmeof.config.field.Limits;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the parts of one document as it is read, and refuses it before its tree outgrows what a configuration could
 * need. JSON and YAML are counted alike, and an alias counts as all that it stands for.
 */
final class DocumentSize {
    private final Map<String, String> names = new HashMap<>();
    private int tokens;
    private int entries;
    private long characters;

    /** Counts a list or an object, with its two brackets. The document itself has depth 1. */
    void container(int depth) {
        check(depth, Limits.DOCUMENT_DEPTH, "levels");
        count(2);
    }

    /** Counts an entry of a list that has {@code earlier} entries before it. */
    void entry(int earlier) {
        check(earlier + 1L, Limits.LIST_ENTRIES, "entries in one list");
        check(++entries, Limits.DOCUMENT_ENTRIES, "entries in all of its lists");
    }

    /** Counts a field, and returns the one copy of its name that the tree is to hold. */
    String name(String name) {
        check(name.length(), Limits.FIELD_NAME_CHARS, "characters in a field's name");
        count(1);
        String shared = names.computeIfAbsent(name, _ -> name);
        check(names.size(), Limits.FIELD_NAMES, "different names of fields");
        return shared;
    }

    void scalar(int length) {
        check(length, Limits.VALUE_CHARS, "characters in one value");
        characters += length;
        check(characters, Limits.DOCUMENT_BYTES, "characters in all of its values");
        count(1);
    }

    private void count(int more) {
        tokens += more;
        check(tokens, Limits.DOCUMENT_TOKENS, "tokens");
    }

    static void check(long count, int limit, String what) {
        if (count > limit) {
            throw invalid("", "the document has more than " + limit + " " + what);
        }
    }
}
