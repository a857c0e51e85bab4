package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.AbstractConstruct;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Turns YAML into a tree. Every scalar stays the text that was typed: YAML's own guesses would make a number of the
 * serial {@code 0012}, and nothing of the backend type {@code null}.
 */
public final class YamlDocuments {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private static final Tag NULL_WORD_TAG = new Tag("!null-word");

    /** The word {@code null} without quotes: no value, unless it is a backend's type. */
    private static final Object NULL_WORD = new Object();

    private static final class Constructor extends SafeConstructor {
        Constructor(LoaderOptions options) {
            super(options);
            yamlConstructors.put(NULL_WORD_TAG, new AbstractConstruct() {
                @Override
                public Object construct(Node node) {
                    return NULL_WORD;
                }
            });
        }
    }

    private int values;

    private YamlDocuments() {}

    public static ObjectNode read(byte[] yaml) {
        List<Object> documents = new ArrayList<>();
        try {
            for (Object document : parser().loadAll(new ByteArrayInputStream(yaml))) {
                if (document != null) {
                    documents.add(document);
                }
            }
        } catch (MarkedYAMLException e) {
            throw invalid(
                    "",
                    "not valid YAML at line %d, column %d: %s"
                            .formatted(
                                    e.getProblemMark().getLine() + 1,
                                    e.getProblemMark().getColumn() + 1,
                                    withAdvice(e.getProblem())));
        } catch (YAMLException | IllegalArgumentException | ClassCastException e) {
            boolean encoding = e.getCause() instanceof CharacterCodingException;
            throw invalid("", "not valid YAML: " + (encoding ? "the text is not UTF-8" : e.getMessage()));
        }
        if (documents.size() > 1) {
            throw invalid("", "there are " + documents.size() + " YAML documents, divided by '---'; write one");
        }
        return Documents.requireObject(
                documents.isEmpty() ? null : new YamlDocuments().toTree(documents.getFirst(), 1));
    }

    private static String withAdvice(String problem) {
        return problem.startsWith("mapping values are not allowed")
                ? problem
                        + "; check the indentation, and put a value that ends in a colon, such as a key or ::, in quotes"
                : problem;
    }

    private static Yaml parser() {
        LoaderOptions options = new LoaderOptions();
        options.setAllowDuplicateKeys(false);
        options.setCodePointLimit(Limits.DOCUMENT_BYTES);
        options.setNestingDepthLimit(Limits.DOCUMENT_DEPTH);
        options.setMaxAliasesForCollections(Limits.NAMESPACES);
        Resolver textOnly = new Resolver() {
            @Override
            protected void addImplicitResolvers() {
                addImplicitResolver(Tag.MERGE, MERGE, "<");
                addImplicitResolver(NULL_WORD_TAG, Pattern.compile("^(null|Null|NULL)$"), "nN");
                addImplicitResolver(Tag.NULL, Pattern.compile("^~?$"), null);
            }
        };
        DumperOptions unused = new DumperOptions();
        return new Yaml(new Constructor(options), new Representer(unused), unused, options, textOnly);
    }

    /** Aliases let a short text stand for an endless tree, so the limits are counted here, on the result. */
    private JsonNode toTree(@Nullable Object value, int depth) {
        if (++values > Limits.DOCUMENT_TOKENS || depth > Limits.DOCUMENT_DEPTH) {
            throw invalid(
                    "",
                    "the document has more than %d values or %d levels"
                            .formatted(Limits.DOCUMENT_TOKENS, Limits.DOCUMENT_DEPTH));
        }
        return switch (value) {
            case null -> NODES.nullNode();
            case Object word when word.equals(NULL_WORD) -> NODES.nullNode();
            case Map<?, ?> map -> {
                ObjectNode object = NODES.objectNode();
                map.forEach((key, child) -> {
                    if (!(key instanceof String name)) {
                        throw invalid("", "a field's name must be text");
                    }
                    object.set(name, toTree(valueOf(name, child), depth + 1));
                });
                yield object;
            }
            case List<?> list -> {
                ArrayNode array = NODES.arrayNode();
                list.forEach(child -> array.add(toTree(child, depth + 1)));
                yield array;
            }
            case String _, Number _, Boolean _ -> NODES.textNode(value.toString());
            default -> throw invalid("", "YAML tags such as !!set and !!binary have no use here");
        };
    }

    private static @Nullable Object valueOf(String field, @Nullable Object value) {
        // A template that failed to fill in a key leaves a blank, which must not clear the key as a null does.
        if (value == null && field.startsWith("dhchap") && field.endsWith("Key")) {
            return "";
        }
        return NULL_WORD.equals(value) && field.equals("type") ? "null" : value;
    }
}
