package io.nvmeof.cli.client;

import jakarta.json.JsonArray;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import jakarta.json.JsonObjectBuilder;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import jakarta.json.spi.JsonProvider;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.eclipse.parsson.JsonProviderImpl;
import org.jspecify.annotations.Nullable;

/** A JSON value. What it lacks reads as empty, since the API leaves out fields that have no value. */
public record Node(JsonValue value) {
    private static final JsonProvider JSON = new JsonProviderImpl();
    public static final Node NOTHING = new Node(JsonValue.NULL);

    public static Node read(InputStream in) {
        return new Node(JSON.createReader(new InputStreamReader(in, StandardCharsets.UTF_8))
                .readValue());
    }

    public static Node object() {
        return new Node(JsonValue.EMPTY_JSON_OBJECT);
    }

    /** @param value a node, a text, a whole number, a truth value or a collection of them */
    public static Node of(@Nullable Object value) {
        return switch (value) {
            case null -> NOTHING;
            case Node node -> node;
            case String text -> new Node(JSON.createValue(text));
            case Number number -> new Node(JSON.createValue(number.longValue()));
            case Boolean flag -> new Node(flag ? JsonValue.TRUE : JsonValue.FALSE);
            case Collection<?> items ->
                new Node(JSON.createArrayBuilder(
                                items.stream().map(item -> of(item).value).toList())
                        .build());
            default -> throw new IllegalArgumentException("no JSON for " + value.getClass());
        };
    }

    /** A copy of an object with one field set, or left out if the value is null or missing. */
    public Node with(String name, @Nullable Object fieldValue) {
        Node field = of(fieldValue);
        return new Node(
                (field.exists() ? builder().add(name, field.value) : builder().remove(name)).build());
    }

    public Node without(String name) {
        return with(name, null);
    }

    private JsonObjectBuilder builder() {
        return JSON.createObjectBuilder(fields());
    }

    private JsonObject fields() {
        return value instanceof JsonObject fields ? fields : JsonValue.EMPTY_JSON_OBJECT;
    }

    public Set<String> names() {
        return fields().keySet();
    }

    public Node at(String... path) {
        Node node = this;
        for (String name : path) {
            node = new Node(node.fields().getOrDefault(name, JsonValue.NULL));
        }
        return node;
    }

    public boolean exists() {
        return !value.equals(JsonValue.NULL);
    }

    public String text(String... path) {
        Node node = at(path);
        if (node.value instanceof JsonString text) {
            return text.getString();
        }
        return node.exists() ? node.value.toString() : "";
    }

    public long number(String... path) {
        return at(path).value instanceof JsonNumber number ? number.longValue() : 0;
    }

    public boolean is(String... path) {
        return at(path).value.equals(JsonValue.TRUE);
    }

    public List<Node> list(String... path) {
        return at(path).value instanceof JsonArray items
                ? items.stream().map(Node::new).toList()
                : List.of();
    }

    public List<String> texts(String... path) {
        return list(path).stream().map(Node::text).toList();
    }

    /** For a list that stands for "all" where it is missing. */
    public boolean admits(String list, String name) {
        return !at(list).exists() || texts(list).contains(name);
    }

    public String json() {
        return value.toString();
    }
}
