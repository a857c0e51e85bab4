package io.nvmeof.config.edit;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.config;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.spec;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.spec.ConfigSpec;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits to a configuration that exists, and the rules that span objects. */
class DraftTest {
    private static final String UUID = "7c1e5a90-2b3d-4f68-9e07-a41d6c83b2f5";
    private static final String FILE = "'backend': {'type': 'file', 'path': '/a', 'size': '2M'}";
    private static final NamespaceKey FIRST = new NamespaceKey("s", 1);

    private static String withNamespace(String fields) {
        return "{'subsystems': [{'nqn': 's', 'namespaces': [{'nsid': 1, " + fields + "}]}]}";
    }

    @Test
    void whatIsOmittedKeepsItsValueOrTakesItsDefault() {
        Configuration first =
                config(withNamespace(FILE + ", 'blockSize': 4096, 'eui64': '00:11:22:33:44:55:66:77', 'anaGroup': 2"));
        Configuration second = put(first, withNamespace("'backend': {'type': 'file', 'path': '/a'}"));
        assertThat(Changes.between(first, second))
                .containsExactly(new Changes.Change("update", "namespace", "s", "1", List.of("anaGroup")));
        assertThat(second.namespace(FIRST).identifiers().eui64()).isEqualTo("0011223344556677");
    }

    @Test
    void oneUuidGivesTwoTargetsTheSameIdentifiers() {
        assertThat(config(withNamespace(FILE + ", 'uuid': '{" + UUID.toUpperCase(Locale.ROOT) + "}'"))
                        .namespace(FIRST)
                        .identifiers())
                .isEqualTo(new Identifiers(UUID, UUID.replace("-", ""), Identifiers.NO_EUI64));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'backend': {'type': 'file', 'path': '/b', 'size': '2M'}",
                "'backend': {'type': 'file', 'path': '/a', 'size': '1M'}",
                FILE + ", 'blockSize': 4096",
                FILE + ", 'uuid': '" + UUID + "'",
                FILE + ", 'nguid': '" + UUID + "'",
                FILE + ", 'eui64': '0011223344556677'"
            })
    void aDiskBecomesAnotherOnlyWhileDisabled(String fields) {
        Configuration enabled = config(withNamespace(FILE));
        assertRefused(() -> put(enabled, withNamespace(fields)), CONFLICT, FIRST.toString());
        Configuration disabled = put(enabled, withNamespace(FILE + ", 'enabled': false"));
        assertThat(put(disabled, withNamespace(fields)).namespace(FIRST)).isNotEqualTo(enabled.namespace(FIRST));
    }

    @ParameterizedTest
    @CsvSource({"uuid," + UUID, "nguid," + UUID, "eui64,0011223344556677"})
    void noTwoNamespacesShareAnIdentifierButItCanMove(String field, String value) {
        String here = withNamespace(FILE + ", '" + field + "': '" + value + "'");
        ConfigSpec there = spec(here.replace("'s'", "'other'"), ConfigSpec.class);
        assertRefused(
                () -> edit(config(here), draft -> draft.putConfig(there, true)), CONFLICT, field, FIRST.toString());
        assertThat(put(config(here), there).subsystems()).containsOnlyKeys("other");
    }

    @ParameterizedTest
    @CsvSource({"0.0.0.0,192.0.2.1,false", "::,fe80::1%a,false", "0.0.0.0,::,true", "fe80::1%a,fe80::1%b,true"})
    void listenersShareAPortOnlyWhereTheKernelLetsThem(String first, String second, boolean allowed) {
        String both = "{'listeners': [{'name': 'a', 'address': '%s'}, {'name': 'b', 'address': '%s'}]}"
                .formatted(first, second);
        if (allowed) {
            assertThat(config(both).listeners()).hasSize(2);
        } else {
            assertRefused(() -> config(both), CONFLICT, "'a'", "'b'", "port 4420");
        }
    }

    @Test
    void deletingAListenerDoesNotOpenItsSubsystemsToTheOthers() {
        String subsystems = "'subsystems': [{'nqn': 's', 'listeners': ['a']}]";
        assertRefused(() -> config("{" + subsystems + "}"), INVALID, "there is no listener 'a'");
        Configuration before = config("{'listeners': [{'name': 'a', 'address': '::'}], " + subsystems + "}");
        Configuration after = edit(before, draft -> draft.delete(ObjectKey.ofListener("a")));
        assertThat(after.subsystem("s").listeners()).containsExactly("a");
        assertThat(put(after, after.spec())).isEqualTo(after);
        String closed =
                "{'listeners': [{'name': 'a', 'address': '::'}], 'subsystems': [{'nqn': 's', 'listeners': []}]}";
        assertThat(put(after, closed).subsystem("s").listeners()).isEmpty();
        assertThat(put(Configuration.EMPTY, after.spec()).subsystem("s").listeners())
                .isEmpty();
    }

    @Test
    void aMergeRemovesNothing() {
        Configuration before = put(Configuration.EMPTY, yaml(fixture("everything.yaml")));
        ConfigSpec more = yaml("""
                listeners: [{name: main, anaStates: {2: inaccessible}}]
                referrals: [{name: rack-2}]
                subsystems:
                  - {nqn: testnqn, namespaces: [], hosts: [h]}
                  - {nqn: 'nqn.2026-01.com.example:disks', namespaces: [{nsid: 1}, {nsid: 2}], hosts: [keyed]}
                """);
        assertThat(Changes.between(before, edit(before, draft -> draft.putConfig(more, true))))
                .containsExactly(new Changes.Change("create", "host", "testnqn", "h", null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            256  | {'listeners': [%s]}                           | {'name': 'n#', 'address': '::', 'port': #}
            256  | {'referrals': [%s]}                           | {'name': 'n#', 'address': '::1'}
            4096 | {'subsystems': [%s]}                          | {'nqn': 'n#'}
            4096 | {'subsystems': [{'nqn': 's', 'hosts': [%s]}]} | 'n#'
            """)
    void aCountMayReachItsLimitAndNoMore(int limit, String document, String entry) {
        List<String> entries = IntStream.rangeClosed(1, limit + 1)
                .mapToObj(n -> entry.replace("#", Integer.toString(n)))
                .toList();
        assertThat(config(document.formatted(String.join(",", entries.subList(0, limit)))))
                .isNotEqualTo(Configuration.EMPTY);
        assertRefused(() -> config(document.formatted(String.join(",", entries))), CONFLICT, "the limit is " + limit);
    }
}
