package io.nvmeof.config.nvmet;

import static io.nvmeof.config.field.ConfigException.invalid;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A place in a file of nvmetcli. It remembers which fields were read, so that none is passed over in silence. */
final class NvmetNode {
    private final String path;
    private final JsonNode json;
    private final Set<String> read = new HashSet<>();
    private final Map<String, List<NvmetNode>> children = new LinkedHashMap<>();

    NvmetNode(String path, JsonNode json) {
        if (!json.isObject() && !isAbsent(json)) {
            throw invalid(path, "must be an object");
        }
        this.path = path;
        this.json = json;
    }

    private static boolean isAbsent(JsonNode node) {
        return node.isMissingNode() || node.isNull();
    }

    String path() {
        return path;
    }

    String pathOf(String field) {
        return path.isEmpty() ? field : path + "." + field;
    }

    boolean has(String field) {
        return json.has(field);
    }

    boolean isList(String field) {
        return json.path(field).isArray();
    }

    NvmetNode group(String field) {
        read.add(field);
        return children.computeIfAbsent(field, _ -> List.of(new NvmetNode(pathOf(field), json.path(field))))
                .getFirst();
    }

    List<NvmetNode> objects(String field) {
        return children.computeIfAbsent(field, _ -> list(field, NvmetNode::new));
    }

    List<String> texts(String field) {
        return list(field, (at, node) -> Fields.required(at, text(at, node)));
    }

    private <T> List<T> list(String field, BiFunction<String, JsonNode, T> element) {
        read.add(field);
        JsonNode array = json.path(field);
        if (!array.isArray() && !isAbsent(array)) {
            throw invalid(pathOf(field), "must be a list");
        }
        return IntStream.range(0, array.size())
                .mapToObj(i -> element.apply(pathOf(field) + "[" + i + "]", array.get(i)))
                .toList();
    }

    /** The value without its padding, or null if the kernel had none. */
    @Nullable
    String text(String field) {
        read.add(field);
        return text(pathOf(field), json.path(field));
    }

    private static @Nullable String text(String at, JsonNode node) {
        if (node.isContainerNode()) {
            throw invalid(at, "must be a single value");
        }
        String text = isAbsent(node) ? "" : Fields.trim(node.asText().replace('\0', ' '));
        return text.isEmpty() || text.equals("(null)") ? null : text;
    }

    String requiredText(String field) {
        return Fields.required(pathOf(field), text(field));
    }

    /** The value in lower case, or {@code fallback}. */
    String word(String field, String fallback) {
        String text = text(field);
        return text == null ? fallback : text.toLowerCase(Locale.ROOT);
    }

    @Nullable
    Integer integer(String field) {
        String text = text(field);
        return text == null ? null : Fields.integer(pathOf(field), text);
    }

    boolean flag(String field) {
        return Fields.flag(pathOf(field), word(field, "0"));
    }

    /** Runs a check of this target's own, and puts a refusal down to this place in the file. */
    <T> T check(Supplier<T> read) {
        try {
            return read.get();
        } catch (ConfigException e) {
            throw invalid(path, e.getMessage());
        }
    }

    /** Marks fields that mean nothing here as read. */
    void ignore(String... fields) {
        read.addAll(List.of(fields));
    }

    /** Leaves this object out of {@link #unread}, for when it is dropped as a whole. */
    void ignoreAll() {
        json.fieldNames().forEachRemaining(read::add);
        children.clear();
    }

    /** The paths of the fields, here and below, that nothing has read. */
    Stream<String> unread() {
        Stream<String> own = json.propertyStream()
                .map(Map.Entry::getKey)
                .filter(field -> !read.contains(field))
                .map(this::pathOf);
        return Stream.concat(
                own, children.values().stream().flatMap(List::stream).flatMap(NvmetNode::unread));
    }
}
