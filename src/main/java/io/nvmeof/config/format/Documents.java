package io.nvmeof.config.format;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.ErrorReportConfiguration;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.KeySpec;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns JSON into trees and trees into specs, with refusals that name the line or the field. */
public final class Documents {
    private static final int MAX_ECHOED_CHARS = 8;

    /** What the parser puts before the place of a bracket that is not closed. */
    private static final String REDACTED_SOURCE =
            "Source: " + ContentReference.redacted().buildSourceDescription() + "; ";

    /** The first fields of its files that ours lack. */
    private static final Map<Class<?>, String> NVMETCLI_FIELDS =
            Map.of(ConfigSpec.class, "ports", HostProfileSpec.class, "nqn");

    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Limits.VALUE_CHARS)
                            .build())
                    // An unquoted word may be a key.
                    .errorReportConfiguration(ErrorReportConfiguration.builder()
                            .maxErrorTokenLength(MAX_ECHOED_CHARS)
                            .build())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
                    // Or the parser would tell an operator to enable them.
                    .enable(
                            JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
                            JsonReadFeature.ALLOW_LEADING_PLUS_SIGN_FOR_NUMBERS)
                    .build())
            .defaultPropertyInclusion(
                    JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            // So that a model of 1.10, or a size of 10737418240.0, keeps its digits.
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .addModule(new SimpleModule()
                    .addDeserializer(KeySpec.class, new KeyReader())
                    .addDeserializer(String.class, scalar(Fields::trim))
                    .addDeserializer(Integer.class, scalar(text -> Fields.integer("", text)))
                    .addDeserializer(BigDecimal.class, scalar(text -> Fields.decimal("", text)))
                    .addDeserializer(Boolean.class, scalar(text -> Fields.flag("", text)))
                    .addDeserializer(
                            BackendSpec.Size.class, scalar(text -> new BackendSpec.Size(Sizes.bytes("", text)))))
            .build();

    private Documents() {}

    /** Every scalar is read from its text, so that quotes and padding make no difference. */
    private static <T> JsonDeserializer<T> scalar(Function<String, T> parse) {
        return new JsonDeserializer<>() {
            @Override
            public T deserialize(JsonParser parser, DeserializationContext context) throws IOException {
                return parse.apply(textOf(parser));
            }
        };
    }

    private static String textOf(JsonParser parser) throws IOException {
        if (!parser.currentToken().isScalarValue()) {
            throw invalid("", "must be a single value, not a list or an object");
        }
        return parser.getText();
    }

    /** Tells a null, which clears a key, from an omitted field, which keeps it. */
    private static final class KeyReader extends JsonDeserializer<KeySpec> {
        @Override
        public KeySpec deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            return new KeySpec(Fields.trim(textOf(parser)));
        }

        @Override
        public KeySpec getNullValue(DeserializationContext context) {
            return KeySpec.CLEAR;
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return null;
        }
    }

    public static ObjectNode readJson(byte[] json) {
        try (JsonParser parser = MAPPER.createParser(json)) {
            measure(parser);
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more follows the document", parser.currentTokenLocation());
            }
            return requireObject(MAPPER.readTree(json));
        } catch (StreamConstraintsException e) {
            throw invalid("", "a name or a value is too long; a value may have " + Limits.VALUE_CHARS + " characters");
        } catch (JsonProcessingException e) {
            throw invalid(
                    "",
                    "not valid JSON" + at(e.getLocation())
                            + e.getOriginalMessage().replace(REDACTED_SOURCE, ""));
        } catch (IOException e) {
            throw invalid("", "not valid JSON: " + e.getMessage());
        }
    }

    /** Goes through one document without keeping any of it. */
    private static void measure(JsonParser parser) throws IOException {
        DocumentSize size = new DocumentSize();
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            JsonStreamContext context = parser.getParsingContext();
            JsonStreamContext holder = token.isStructStart() ? context.getParent() : context;
            if (holder.inArray() && !token.isStructEnd()) {
                size.entry(holder.getCurrentIndex());
            }
            if (token.isStructStart()) {
                size.container(context.getNestingDepth());
            } else if (token == JsonToken.FIELD_NAME) {
                size.name(parser.currentName());
            } else if (parser.isNaN()) {
                throw new JsonParseException(parser, "no value is written as the token " + quote(parser.getText()));
            } else if (token.isScalarValue()) {
                size.scalar(parser.getTextLength());
            }
            if (context.inRoot()) {
                return;
            }
        }
    }

    private static String at(@Nullable JsonLocation place) {
        return place == null ? ": " : " at line %d, column %d: ".formatted(place.getLineNr(), place.getColumnNr());
    }

    static ObjectNode requireObject(@Nullable JsonNode tree) {
        if (tree instanceof ObjectNode object) {
            return object;
        }
        boolean empty = tree == null || tree.isMissingNode() || tree.isNull();
        throw invalid(
                "", empty ? "the document is empty; write {} to state nothing" : "the document must be an object");
    }

    /** Replaces every text under {@code node}, in place, and names the field in a refusal. Passes over a status. */
    static JsonNode replaceTexts(JsonNode node, UnaryOperator<String> replace) {
        if (node instanceof ObjectNode object) {
            for (Map.Entry<String, JsonNode> field : object.properties()) {
                if (!field.getKey().equals("status")) {
                    ConfigException.within(
                            field.getKey(), () -> field.setValue(replaceTexts(field.getValue(), replace)));
                }
            }
        } else if (node instanceof ArrayNode list) {
            for (int i = 0; i < list.size(); i++) {
                int index = i;
                ConfigException.within("[" + i + "]", () -> list.set(index, replaceTexts(list.get(index), replace)));
            }
        } else if (node.isTextual()) {
            String text = replace.apply(node.textValue());
            return text.equals(node.textValue()) ? node : new TextNode(text);
        }
        return node;
    }

    /** A template that failed, or a list whose last entry was commented out, must not turn "only these" into "all". */
    private static String refuseBlank(String text) {
        if (Fields.trim(text).isEmpty()) {
            throw invalid("", "is blank; write a value, or [] for an empty list, or leave it out");
        }
        return text;
    }

    public static <T> T bind(JsonNode tree, Class<T> type) {
        replaceTexts(tree, Documents::refuseBlank);
        try {
            return MAPPER.treeToValue(tree, type);
        } catch (JsonMappingException e) {
            throw invalid(fieldOf(e), problemOf(e));
        } catch (JsonProcessingException e) {
            throw invalid("", e.getOriginalMessage());
        }
    }

    /** Makes another spec of the same kind. */
    @SuppressWarnings("unchecked")
    public static <S extends Record> S rebind(S like, JsonNode tree) {
        return (S) bind(tree, like.getClass());
    }

    /**
     * Reads a document that states all that is to exist. One blank has a meaning there: a list whose last host was
     * commented out has no hosts, since to refuse that would leave the host its access.
     */
    public static ConfigSpec bindWhole(ObjectNode document) {

        fillBlankHosts(document);
        document.path("subsystems").forEach(Documents::fillBlankHosts);
        return bind(document, ConfigSpec.class);
    }

    private static void fillBlankHosts(JsonNode holder) {
        if (holder instanceof ObjectNode fields && YamlDocuments.isNothing(fields.path("hosts"))) {
            fields.putArray("hosts");
        }
    }

    private static String fieldOf(JsonMappingException e) {
        StringBuilder field = new StringBuilder();
        for (JsonMappingException.Reference step : e.getPath()) {
            if (step.getFieldName() == null) {
                field.append('[').append(step.getIndex()).append(']');
            } else {
                field.append(field.isEmpty() ? "" : ".").append(step.getFieldName());
            }
        }
        return field.toString();
    }

    private static String problemOf(JsonMappingException e) {
        if (e.getCause() instanceof ConfigException refusal) {
            return refusal.getMessage();
        }
        return switch (e) {
            case UnrecognizedPropertyException unknown
            when unknown.getPropertyName().equals(NVMETCLI_FIELDS.get(unknown.getReferringClass())) ->
                "is not a field here; import a file of nvmetcli with PUT /api/v1/config?format=nvmetcli";
            case UnrecognizedPropertyException unknown ->
                "unknown field " + quote(unknown.getPropertyName()) + "; the fields here are "
                        + unknown.getKnownPropertyIds().stream()
                                .map(String::valueOf)
                                .sorted()
                                .collect(Collectors.joining(", "));
            case InvalidNullException _ -> "must not be empty";
            case MismatchedInputException mismatch
            when mismatch.getTargetType() != null && Collection.class.isAssignableFrom(mismatch.getTargetType()) ->
                "must be a list";
            default -> "must be an object";
        };
    }

    /** A spec or a status as the API shows it, with null fields left out. */
    public static ObjectNode tree(Object value) {
        return MAPPER.valueToTree(value);
    }

    public static byte[] bytes(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Like {@link #bytes}, for what may be too large to hold in one piece. It leaves the stream open. */
    public static void write(Object value, OutputStream out) throws IOException {
        MAPPER.writer().without(StreamWriteFeature.AUTO_CLOSE_TARGET).writeValue(out, value);
    }

    /** Applies a JSON merge patch (RFC 7396) to {@code target}, which it changes and returns. */
    public static ObjectNode mergePatch(ObjectNode target, JsonNode patch) {
        patch.forEachEntry((name, value) -> {
            if (value.isObject()) {
                mergePatch(target.get(name) instanceof ObjectNode child ? child : target.putObject(name), value);
            } else {
                // A null stays in place: it clears a key, otherwise binds as an omitted field, and a misspelt name is
                // still refused.
                target.set(name, value);
            }
        });
        return target;
    }
}
