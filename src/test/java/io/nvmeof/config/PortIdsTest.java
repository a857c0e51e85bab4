package io.nvmeof.config;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.config;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.spec;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.edit.FileDefinitions;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.SealedJson;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.nvme.TransportType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortIdsTest {
    private static Map<String, Integer> ids(Configuration config) {
        Map<String, Integer> ids = new TreeMap<>();
        config.listeners().forEach((name, listener) -> ids.put(name, listener.portId()));
        config.referrals().forEach((name, referral) -> ids.put("to " + name, referral.portId()));
        return ids;
    }

    private static Configuration listen(Configuration before, String name, String json) {
        return edit(before, draft -> draft.put(ObjectKey.ofListener(name), spec(json, ListenerSpec.class)));
    }

    @Test
    void noEditChangesAnIdThatItDoesNotState() {
        Random random = new Random(1);
        Configuration config = Configuration.EMPTY;
        for (int step = 1; step <= 300; step++) {
            String name = "n" + random.nextInt(12);
            String body = "{'address': '192.0.2.1', 'port': " + step + "}";
            Map<String, Integer> before = ids(config);
            config = edit(config, draft -> {
                switch (random.nextInt(4)) {
                    case 0 -> draft.put(ObjectKey.ofListener(name), spec(body, ListenerSpec.class));
                    case 1 -> draft.put(ObjectKey.ofReferral(name), spec(body, ReferralSpec.class));
                    case 2 -> draft.delete(ObjectKey.ofListener(name));
                    default -> draft.delete(ObjectKey.ofReferral(name));
                }
            });
            Map<String, Integer> after = ids(config);
            before.keySet().retainAll(after.keySet());
            assertThat(after).containsAllEntriesOf(before);
            assertThat(config.listeners().values())
                    .extracting(ListenerConfig::portId)
                    .doesNotHaveDuplicates()
                    .allMatch(id -> id >= 10_000 && id <= 65_535);
        }
    }

    @Test
    void aSavedDocumentAFileAndAMergeKeepTheIds() {
        Configuration config = config("""
                {'listeners': [{'name': 'a', 'address': '::', 'portId': 0, 'discovery': 'Own', 'tos': 104}],
                 'referrals': [{'name': 'r', 'address': '192.0.2.9', 'portId': 0, 'listeners': ['a']}]}""");
        assertThat(put(Configuration.EMPTY, config.spec())).isEqualTo(config);
        ConfigSpec bare = yaml("""
                listeners: [{name: a, address: '::'}]
                referrals: [{name: r, address: 192.0.2.9}]
                """);
        assertThat(edit(config, draft -> draft.putConfig(bare, true))).isEqualTo(config);
        assertThat(ids(put(config, bare))).isEqualTo(Map.of("a", 0, "to r", 0));
        assertThat(ids(edit(config, draft -> FileDefinitions.apply(draft, new TreeMap<>(Map.of("/a.yaml", bare))))))
                .isEqualTo(Map.of("a", 0, "to r", 0));
    }

    @Test
    void anAddressKeepsItsIdUnderAnotherNameAndAfterAnAbsence() {
        Configuration stated = config("{'listeners': [{'name': 'a', 'address': '::', 'portId': 3}]}");
        assertThat(ids(put(stated, "{'listeners': [{'name': 'b', 'address': '::'}]}")))
                .isEqualTo(Map.of("b", 3));

        Configuration alone = listen(Configuration.EMPTY, "z", "{'address': '192.0.2.1'}");
        assertThat(ids(listen(stated, "z", "{'address': '192.0.2.1'}"))).containsAllEntriesOf(ids(alone));
    }

    @Test
    void anIdThatIsStatedAnywhereInADocumentIsNotHandedOut() {
        int derived = PortIds.derivedFrom(TransportType.RDMA, "::", 4420);
        Configuration config = config(
                "{'listeners': [{'name': 'a', 'address': '::'}, {'name': 'b', 'address': '0.0.0.0', 'portId': %d}]}"
                        .formatted(derived));
        assertThat(ids(config)).isEqualTo(Map.of("a", derived + 1, "b", derived));
    }

    @Test
    void badValuesAreRefused() {
        Configuration config = config("{'listeners': [{'name': 'a', 'address': '::', 'portId': 3}]}");
        assertRefused(() -> listen(config, "b", "{'address': '0.0.0.0', 'portId': 3}"), CONFLICT, "'a' and 'b'");
        assertRefused(() -> listen(config, "a", "{'address': '::', 'portId': -1}"), INVALID, "portId", "0 to 65535");
        assertRefused(() -> listen(config, "a", "{'address': '::', 'portId': 65536}"), INVALID, "portId");
        assertRefused(() -> listen(config, "a", "{'address': '::', 'discovery': 'none'}"), INVALID, "all, own");
    }

    @Test
    void aReferralOnAListenerThatDoesNotExistIsWarnedOf() {
        edit(Configuration.EMPTY, draft -> {
            draft.put(
                    ObjectKey.ofReferral("r"),
                    spec("{'address': '192.0.2.9', 'listeners': ['typo']}", ReferralSpec.class));
            assertThat(draft.finish().warnings()).singleElement().asString().contains("'typo'");
        });
    }

    @Test
    void version1KeepsTheIdsThatItsHostsSaw(@TempDir Path path) throws IOException {
        String listeners = """
                [{"name":"B","address":"::","port":1,"anaStates":{}},
                  {"name":"a10","address":"::","port":2,"anaStates":{}},{"name":"a9","address":"::","port":3,"anaStates":{}}]""";
        String referrals = """
                [{"name":"x","address":"::1","port":1},{"name":"y","address":"::1","port":2}]""";
        try (StateFolder folder = StateFolder.open(path)) {
            SealedJson json = new SealedJson(1)
                    .encodedField("listeners", listeners.getBytes(UTF_8))
                    .encodedField("referrals", referrals.getBytes(UTF_8))
                    .list("subsystems", List.of());
            folder.replace(folder.file(StateFolder.CONFIG), json.sealed());
            ConfigStore store = new ConfigStore(folder);
            Configuration config = store.load().orElseThrow();
            assertThat(ids(config)).isEqualTo(Map.of("B", 1, "a10", 2, "a9", 3, "to x", 4, "to y", 5));

            store.save(edit(config, draft -> draft.delete(ObjectKey.ofListener("B"))));
            assertThat(ids(store.load().orElseThrow())).isEqualTo(Map.of("a10", 2, "a9", 3, "to x", 4, "to y", 5));
        }
    }
}
