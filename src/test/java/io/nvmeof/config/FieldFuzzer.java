package io.nvmeof.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.format.ConfigFileFuzzer;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.format.YamlDocuments;
import io.nvmeof.config.nvmet.NvmetImport;
import io.nvmeof.config.spec.ConfigSpec;
import java.util.List;
import java.util.stream.Stream;

/** Puts the input into one field of a sound document, where a fuzzer of whole documents seldom gets. The first byte picks the field. */
public final class FieldFuzzer {
    private static final ObjectNode CONFIG =
            YamlDocuments.read(Edits.fixture("everything.yaml").getBytes(UTF_8));
    private static final ObjectNode NVMET = Edits.json(Edits.fixture("nvmetcli-new.json"));

    private record Field(ObjectNode parent, String name) {}

    private FieldFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length == 0) {
            return;
        }
        JsonNode config = withText(CONFIG, input);
        ConfigFileFuzzer.check(
                Configuration.EMPTY, draft -> draft.putConfig(Documents.bind(config, ConfigSpec.class), false));
        JsonNode saved = withText(NVMET, input);
        ConfigFileFuzzer.check(Configuration.EMPTY, draft -> NvmetImport.apply(draft, saved, false, Edits.PROBE));
    }

    private static JsonNode withText(ObjectNode document, byte[] input) {
        ObjectNode copy = document.deepCopy();
        List<Field> fields = fieldsOf(copy).toList();
        Field field = fields.get(Byte.toUnsignedInt(input[0]) % fields.size());
        field.parent().put(field.name(), new String(input, 1, input.length - 1, UTF_8));
        return copy;
    }

    private static Stream<Field> fieldsOf(JsonNode node) {
        return Stream.concat(
                node.propertyStream().map(property -> new Field((ObjectNode) node, property.getKey())),
                node.valueStream().flatMap(FieldFuzzer::fieldsOf));
    }
}
