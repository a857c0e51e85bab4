package io.nvmeof.config.format;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.nvmeof.config.field.Limits;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;

/**
 * Turns YAML into a tree. Every scalar stays the text that was typed: YAML's own guesses would make a number of the
 * serial {@code 0012}, nothing of the backend type {@code null}, and a null of a blank. The tree is built from the
 * parser's events, because SnakeYAML's own takes a hundred times the document's size before a limit can be checked.
 */
public final class YamlDocuments {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final Set<String> NULL_WORDS = Set.of("null", "Null", "NULL");
    private static final Set<String> PLAIN_TAGS = Stream.of(
                    Tag.STR, Tag.INT, Tag.FLOAT, Tag.BOOL, Tag.NULL, Tag.SEQ, Tag.MAP)
            .map(Tag::getValue)
            .collect(Collectors.toUnmodifiableSet());

    /** A field or an entry with nothing after it. It is an empty text to all that do not ask {@link #isNothing}. */
    private static final class Nothing extends TextNode {
        private static final long serialVersionUID = 1;

        Nothing() {
            super("");
        }
    }

    private final Parser events;
    private final DocumentSize size = new DocumentSize();
    private final Map<String, JsonNode> anchors = new HashMap<>();

    private YamlDocuments(Parser events) {
        this.events = events;
    }

    public static ObjectNode read(byte[] yaml) {
        try {
            return Documents.requireObject(new YamlDocuments(YamlText.parser(yaml)).onlyDocument());
        } catch (MarkedYAMLException e) {
            throw YamlSlips.explain(e, yaml);
        } catch (YAMLException | IllegalArgumentException e) {
            boolean encoding = e.getCause() instanceof CharacterCodingException;
            throw invalid("", "not valid YAML: " + (encoding ? "the text is not UTF-8" : e.getMessage()));
        }
    }

    static boolean isNothing(JsonNode node) {
        return node instanceof Nothing;
    }

    private @Nullable JsonNode onlyDocument() {
        JsonNode found = null;
        while (!events.checkEvent(Event.ID.StreamEnd)) {
            if (events.getEvent().is(Event.ID.DocumentStart)) {
                JsonNode document = value("", 1);
                if (isNothing(document) || document.isNull()) {
                    continue;
                }
                if (found != null) {
                    throw invalid("", "there are at least 2 YAML documents, divided by '---'; write one");
                }
                found = document;
            }
        }
        return found;
    }

    /** @param field the name of the field that holds the value, or its list */
    private JsonNode value(String field, int depth) {
        NodeEvent event = (NodeEvent) events.getEvent();
        if (event instanceof AliasEvent) {
            JsonNode original = anchors.get(event.getAnchor());
            if (original == null) {
                throw YamlSlips.at(
                        event.getStartMark(),
                        "the alias " + quote(event.getAnchor()) + " names nothing that ends above it");
            }
            return copy(original, depth);
        }
        JsonNode value;
        if (event instanceof ScalarEvent scalar) {
            value = scalar(field, scalar);
        } else {
            checkTag(event, ((CollectionStartEvent) event).getTag());
            size.container(depth);
            value = event.is(Event.ID.SequenceStart) ? list(field, depth) : object(depth);
        }
        if (event.getAnchor() != null) {
            anchors.put(event.getAnchor(), value);
            DocumentSize.check(anchors.size(), Limits.LIST_ENTRIES, "anchors");
        }
        return value;
    }

    private JsonNode scalar(String field, ScalarEvent scalar) {
        String text = scalar.getValue();
        checkTag(scalar, scalar.getTag());
        size.scalar(text.length());
        YamlSlips.checkValue(field, scalar);
        if (Tag.NULL.getValue().equals(scalar.getTag())) {
            return NODES.nullNode();
        }
        if (!scalar.isPlain() || scalar.getTag() != null) {
            return NODES.textNode(text);
        }
        if (NULL_WORDS.contains(text)) {
            return field.equals("type") ? NODES.textNode("null") : NODES.nullNode();
        }
        return switch (text) {
            case "" -> new Nothing();
            case "~" -> NODES.nullNode();
            default -> NODES.textNode(text);
        };
    }

    private static void checkTag(Event event, @Nullable String tag) {
        if (tag != null && !tag.equals("!") && !PLAIN_TAGS.contains(tag)) {
            throw YamlSlips.at(event.getStartMark(), "tags such as !!set and !!binary have no use here");
        }
    }

    private ArrayNode list(String field, int depth) {
        ArrayNode list = NODES.arrayNode();
        while (!events.checkEvent(Event.ID.SequenceEnd)) {
            size.entry(list.size());
            list.add(value(field, depth + 1));
        }
        events.getEvent();
        return list;
    }

    private ObjectNode object(int depth) {
        ObjectNode object = NODES.objectNode();
        ObjectNode merged = NODES.objectNode();
        while (!events.checkEvent(Event.ID.MappingEnd)) {
            Event event = events.getEvent();
            if (!(event instanceof ScalarEvent key)) {
                throw YamlSlips.at(event.getStartMark(), "a field's name must be text");
            }
            YamlSlips.checkName(key);
            String name = size.name(key.getValue());
            if (key.isPlain() && name.equals("<<")) {
                merge(key, value(name, depth + 1), merged);
            } else if (object.has(name)) {
                throw YamlSlips.at(
                        key.getStartMark(),
                        "found duplicate key " + quote(name)
                                + "; if it starts an entry of a list, its dash is missing");
            } else {
                object.set(name, value(name, depth + 1));
            }
        }
        events.getEvent();
        merged.forEachEntry(object::putIfAbsent);
        return object;
    }

    /** Of the objects that {@code <<} names, the first that has a field gives it. */
    private static void merge(Event key, JsonNode sources, ObjectNode merged) {
        for (JsonNode source : sources.isArray() ? sources : List.of(sources)) {
            if (!source.isObject()) {
                throw YamlSlips.at(key.getStartMark(), "<< takes an object, or a list of objects");
            }
            source.forEachEntry(merged::putIfAbsent);
        }
    }

    /** Aliases let a short text stand for an endless tree, so each use is counted in full. */
    private JsonNode copy(JsonNode original, int depth) {
        if (!original.isContainerNode()) {
            size.scalar(original.asText().length());
            return original;
        }
        size.container(depth);
        if (original.isObject()) {
            ObjectNode object = NODES.objectNode();
            original.forEachEntry((name, child) -> object.set(size.name(name), copy(child, depth + 1)));
            return object;
        }
        ArrayNode list = NODES.arrayNode();
        for (JsonNode child : original) {
            size.entry(list.size());
            list.add(copy(child, depth + 1));
        }
        return list;
    }
}
