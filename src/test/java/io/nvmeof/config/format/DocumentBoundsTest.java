package io.nvmeof.config.format;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.json;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.field.Limits;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever would take more than linear time, or a tree larger than any configuration, meets a limit first. */
class DocumentBoundsTest {
    private static final String LONG = "x".repeat(2 * Limits.VALUE_CHARS);

    private static String numbered(int count, String pattern) {
        return IntStream.range(0, count).mapToObj(pattern::formatted).collect(Collectors.joining());
    }

    static Stream<Arguments> excesses() {
        return Stream.of(
                Arguments.of("entries in one list", "subsystems:\n" + "- a\n".repeat(2_100_000)),
                Arguments.of("name must be text", "a: &a [x]\n? *a\n: x"),
                Arguments.of("name must be text", "? [a]\n: x"),
                Arguments.of("one comment or value, at line 2", "{}\n# " + LONG),
                Arguments.of("one comment or value", "a: " + LONG),
                Arguments.of("one comment or value", "a: '" + LONG + "'"),
                Arguments.of("one comment or value", "a: |\n " + LONG),
                Arguments.of("one comment or value", "a: &" + LONG + " b"),
                Arguments.of("one comment or value", "a:" + LONG.replace('x', ' ') + "b"),
                Arguments.of("characters in one value", "a: " + " x\n".repeat(Limits.VALUE_CHARS)),
                Arguments.of("all of its values", "a: &a " + "x".repeat(60_000) + "\nb: [" + "*a,".repeat(600) + "]"),
                Arguments.of("different names", numbered(Limits.FIELD_NAMES + 1, "a%d: x\n")),
                Arguments.of("directives", numbered(100, "%%TAG !a%d! b\n") + "---\n{}"),
                Arguments.of("levels", "a: " + "[".repeat(100_000)));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("excesses")
    void yamlPastALimitIsRefusedByItsName(String limit, String text) {
        assertRefused(() -> yaml(text), INVALID, limit);
    }

    @Test
    void jsonHasTheSameLimits() {
        assertRefused(() -> json("{'a': [" + "{},".repeat(Limits.LIST_ENTRIES + 1) + "]}"), INVALID, "in one list");
        assertRefused(() -> json("{" + numbered(Limits.FIELD_NAMES + 1, "'a%d': 1,") + "}"), INVALID, "names");
        assertRefused(() -> json("{'a': '" + LONG + "'}"), INVALID, Integer.toString(Limits.VALUE_CHARS));
    }

    @Test
    void variablesCountAsWhatTheyStandFor() {
        Variables variables = new Variables(Map.of("A", "x".repeat(60_000)));
        for (String text : new String[] {"a: ${A}${A}", "a:\n" + "- ${A}\n".repeat(600)}) {
            assertRefused(() -> ConfigFiles.parse(text.getBytes(UTF_8), false, variables), INVALID, "characters in");
        }
    }

    @Test
    void aLongDocumentOfShortPartsIsRead() {
        String comments = ("# " + "\ud83d\udcbe".repeat(1001) + "\n").repeat(200);
        String oneLine = "subsystems: [" + numbered(Limits.SUBSYSTEMS, "{nqn: nqn.2026-01.com.example:%d}, ") + "]";
        assertThat(yaml(comments + oneLine).subsystems()).hasSize(Limits.SUBSYSTEMS);
    }

    @Test
    void anchorsAndMergesStillSaveTyping() {
        assertThat(yaml("""
                        subsystems:
                          - &first {nqn: a, model: m, hosts: &hosts [h]}
                          - {nqn: b, <<: *first}
                          - {nqn: c, hosts: *hosts}
                        """)).isEqualTo(yaml("""
                        subsystems: [{nqn: a, model: m, hosts: [h]}, {nqn: b, model: m, hosts: [h]}, {nqn: c, hosts: [h]}]
                        """));
    }
}
