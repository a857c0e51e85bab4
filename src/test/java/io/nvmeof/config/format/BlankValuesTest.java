package io.nvmeof.config.format;

import static io.nvmeof.config.Edits.NO_VARIABLES;
import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.spec.ConfigSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A value that was commented out, or that a template failed to fill in, never stands for a default. */
class BlankValuesTest {
    private static final String MARK = "BLANK";

    /** A whole document with {@link #MARK} in the place of one field's value or one entry. */
    private record Hole(String field, String document) {
        byte[] filledWith(String text) {
            return document.replace('"' + MARK + '"', text).getBytes(UTF_8);
        }
    }

    private static List<Hole> holes() {
        ObjectNode root = YamlDocuments.read(fixture("everything.yaml").getBytes(UTF_8));
        List<Hole> holes = new ArrayList<>();
        visit(root, "", field -> holes.add(new Hole(field, root.toString())));
        assertThat(holes).hasSizeGreaterThan(50);
        return holes;
    }

    private static void visit(JsonNode node, String path, Consumer<String> whileMarked) {
        if (node instanceof ObjectNode object) {
            for (var field : object.properties()) {
                String at = (path.isEmpty() ? "" : path + ".") + field.getKey();
                JsonNode value = field.setValue(object.textNode(MARK));
                whileMarked.accept(at);
                field.setValue(value);
                visit(value, at, whileMarked);
            }
        } else if (node instanceof ArrayNode list) {
            for (int i = 0; i < list.size(); i++) {
                JsonNode entry = list.set(i, list.textNode(MARK));
                whileMarked.accept(path + "[" + i + "]");
                list.set(i, entry);
                visit(entry, path + "[" + i + "]", whileMarked);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"\"", "\" \u00a0\"", "\"${UNSET:-}\""})
    void aBlankTextIsRefusedEverywhere(String blank) {
        for (Hole hole : holes()) {
            for (boolean json : List.of(true, false)) {
                assertRefused(
                        () -> ConfigFiles.parse(hole.filledWith(blank), json, NO_VARIABLES),
                        INVALID,
                        hole.field() + ": is blank");
            }
        }
    }

    @Test
    void aFieldWithNothingAfterItIsRefusedInAnyBody() {
        holes().stream()
                .filter(hole -> !hole.field().endsWith("]"))
                .forEach(hole -> assertRefused(
                        () -> Documents.bind(YamlDocuments.read(hole.filledWith(" ")), ConfigSpec.class),
                        INVALID,
                        hole.field() + ": is blank"));
        assertRefused(() -> yaml("subsystems:\n- nqn: s\n  listeners:\n  -\n"), INVALID, "listeners[0]: is blank");
        assertRefused(() -> yaml("subsystems:\n"), INVALID, "subsystems: is blank");
    }

    @ParameterizedTest
    @ValueSource(strings = {"null", "~", "!!null ''"})
    void anExplicitNullIsAnOmittedField(String word) {
        assertThat(yaml("subsystems: [{nqn: s, listeners: " + word + "}]")).isEqualTo(yaml("subsystems: [{nqn: s}]"));
    }

    @Test
    void aSubsystemWhoseLastHostIsCommentedOutHasNone() {
        assertThat(yaml("subsystems:\n- nqn: s\n  hosts:\n  # - h\n"))
                .isEqualTo(yaml("subsystems: [{nqn: s, hosts: []}]"));
    }
}
