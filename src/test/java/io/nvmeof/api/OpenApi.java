package io.nvmeof.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.format.YamlDocuments;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The API's description, as tests read it. */
final class OpenApi {
    static final JsonNode DOCUMENT = read();

    record Operation(String verb, String path, JsonNode description) {
        JsonNode bodySchema() {
            return resolve(description.at("/requestBody/content/application~1json/schema"));
        }

        JsonNode replySchema(int status) {
            JsonNode replies = description.get("responses");
            JsonNode reply = replies.get(status >= 400 ? "default" : Integer.toString(status));
            assertThat(reply).as("%s %s describes %d", verb, path, status).isNotNull();
            return resolve(reply).findPath("schema");
        }

        List<String> queryParameters() {
            return description
                    .path("parameters")
                    .valueStream()
                    .map(OpenApi::resolve)
                    .filter(parameter -> parameter.get("in").asText().equals("query"))
                    .map(parameter -> parameter.get("name").asText())
                    .toList();
        }
    }

    private OpenApi() {}

    private static JsonNode read() {
        try {
            return YamlDocuments.read(Files.readAllBytes(Path.of("src/main/resources/META-INF/openapi.yaml")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Operation> operations() {
        return DOCUMENT.get("paths")
                .propertyStream()
                .flatMap(path -> path.getValue()
                        .propertyStream()
                        .filter(verb -> !verb.getKey().equals("parameters"))
                        .map(verb ->
                                new Operation(verb.getKey().toUpperCase(Locale.ROOT), path.getKey(), verb.getValue())))
                .toList();
    }

    static JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? DOCUMENT.at(node.get("$ref").asText().substring(1)) : node;
    }

    /** Every field of the value is described, and every choice is among those listed. */
    static void assertConforms(JsonNode value, JsonNode reference) {
        JsonNode schema = resolve(reference);
        if (schema.path("additionalProperties").asBoolean()) {
            return;
        }
        assertThat(schema.isObject()).as("%s is described", value).isTrue();
        if (schema.has("enum")) {
            assertThat(schema.get("enum").valueStream().map(JsonNode::asText)).contains(value.asText());
        }
        if (value.isArray()) {
            value.forEach(item -> assertConforms(item, schema.path("items")));
        }
        value.forEachEntry((name, field) -> assertConforms(
                field,
                schema.has("properties") ? schema.get("properties").path(name) : schema.path("additionalProperties")));
    }
}
