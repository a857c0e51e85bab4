package io.nvmeof.config.format;

import static io.nvmeof.config.Edits.NO_VARIABLES;
import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.json;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file gives one result however it was saved, or a message that says where it is wrong. */
class DocumentsTest {
    private static final String YAML = fixture("everything.yaml");
    private static final ConfigSpec EXPECTED = yaml(YAML);

    static Stream<byte[]> savedForms() {
        return Stream.of(
                ("\uFEFF" + YAML.replace("\n", "\r\n")).getBytes(UTF_8),
                YAML.getBytes(UTF_16),
                ("\uFEFF" + YAML).getBytes(UTF_16LE),
                ("---\n" + YAML.replace("\n", "  \n\n") + "...\n").getBytes(UTF_8),
                YAML.replace("true", "Yes").replace("false", "OFF").getBytes(UTF_8),
                YAML.replace("4421", "' 4421 '")
                        .replace("\"0012\"", "0012")
                        .replace("\"null\"", "null")
                        .getBytes(UTF_8),
                YAML.replace("1GiB", "1024 mib")
                        .replace("Rack 1", "Rack 1\u00a0")
                        .getBytes(UTF_8));
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void yamlIsReadHoweverItWasSaved(byte[] saved) {
        assertThat(ConfigFiles.parse(saved, false, NO_VARIABLES)).isEqualTo(EXPECTED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void jsonMayHaveAByteOrderMarkCommentsAndATrailingComma(String charset) {
        String json = YamlDocuments.read(YAML.getBytes(UTF_8)).toPrettyString();
        String saved = "\uFEFF// rack 1\r\n" + json.substring(0, json.length() - 1) + ",}";
        assertThat(ConfigFiles.parse(saved.getBytes(Charset.forName(charset)), true, NO_VARIABLES))
                .isEqualTo(EXPECTED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                       | the document is empty
            - a                                                      | must be an object
            address: ::                                              | in quotes
            a: 1\\nb\\nc: 2                                          | a field needs ': '
            subsystems: [{nqn: s, hosts: [{nqn: h}]}]                | unknown field 'nqn'
            listeners:\\n\\t- name: a                                | line 2
            listeners: []\\nlisteners: []                            | duplicate key
            listeners: []\\n---\\nsubsystems: []                     | 2 YAML documents
            listeners: !!java.io.File a                              | not valid YAML
            listeners: &a [*a]                                       | names nothing
            subsystems: [{nqn: s, listeners: }]                      | subsystems[0].listeners: is blank
            subsystems: [{nqn: s, namespaces: [{nsid: 1, hosts: }]}] | namespaces[0].hosts: is blank
            subsystems: [{nqn: "${UNSET}"}]                          | subsystems[0].nqn: the environment variable UNSET
            subsystems: [{nqn: "${NVMEOF_API_TOKEN}"}]               | never expanded
            """)
    void badYamlIsRefusedWithItsCause(String text, String cause) {
        assertRefused(() -> yaml(text.translateEscapes()), INVALID, cause);
    }

    @Test
    void badJsonIsRefusedWithItsPlace() {
        assertRefused(() -> json("{\n'a': 1,\n'a': 2}"), INVALID, "line 3", "Duplicate");
        assertThatThrownBy(() -> json("{'a': NaN}")).hasMessageEndingWith("token 'NaN'");
        assertRefused(() -> json("{} {}"), INVALID, "more follows");
        assertRefused(() -> json("{'a': " + "[".repeat(100_000)), INVALID, "16 levels");
        assertRefused(() -> Documents.readJson("{\"model\": \"café 1\"}".getBytes(ISO_8859_1)), INVALID, "UTF-8");
        assertRefused(() -> YamlDocuments.read("é: 1".getBytes(ISO_8859_1)), INVALID, "UTF-8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'a': [1}", "{'a': [", "{'a': -Infinity}", "{'listeners': [{'port': +1x}]}", "{'a': 01}"})
    void aRefusalOfJsonHasNoAdviceForProgrammers(String document) {
        assertThatThrownBy(() -> json(document))
                .hasMessageStartingWith("not valid JSON at line 1")
                .message()
                .doesNotContain("`", "Source");
    }

    @Test
    void aliasesCannotMakeAnEndlessDocument() {
        StringBuilder text = new StringBuilder("a0: &a0 [x]\n");
        for (int level = 1; level < 12; level++) {
            text.append("a%d: &a%d [%s]\n".formatted(level, level, ("*a" + (level - 1) + ", ").repeat(9)));
        }
        assertRefused(() -> yaml(text.toString()), INVALID, "more than 524288 entries");
    }

    @Test
    void nullInQuotesIsText() {
        HostSpec host = yaml("subsystems: [{nqn: s, hosts: [{hostNqn: h, dhchapHash: null, dhchapGroup: 'null'}]}]")
                .subsystems()
                .getFirst()
                .hosts()
                .getFirst();
        assertThat(host.dhchapHash()).isNull();
        assertThat(host.dhchapGroup()).isEqualTo("null");
    }

    @Test
    void aVariableIsOnlyEverText() {
        Variables variables = new Variables(Map.of("NODE", "a\", \"allowAnyHost\": \"$1${NODE}"));
        byte[] json = "{\"subsystems\": [{\"nqn\": \"${NODE}\", \"model\": \"${UNSET:-m} $${x}\"}]}".getBytes(UTF_8);
        SubsystemSpec subsystem =
                ConfigFiles.parse(json, true, variables).subsystems().getFirst();
        assertThat(subsystem.nqn()).isEqualTo(variables.environment().get("NODE"));
        assertThat(subsystem.model()).isEqualTo("m ${x}");
        assertThat(subsystem.allowAnyHost()).isNull();
    }
}
