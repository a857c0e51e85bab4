package io.nvmeof.config.nvmet;

import static io.nvmeof.config.Edits.PROBE;
import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.config;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.fixture;
import static io.nvmeof.config.Edits.json;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.yaml;
import static io.nvmeof.config.field.ConfigException.Kind.CONFLICT;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.Edits;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.edit.FileDefinitions;
import io.nvmeof.config.field.DiscoveryScope;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.format.Documents;
import io.nvmeof.nvme.TransportType;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NvmetImportTest {
    private static final String DISKS = "nqn.2026-01.com.example:disks";
    private static final String KEYED = "nqn.2026-01.com.example:keyed";

    private final ObjectNode old = json(fixture("nvmetcli-old.json"));
    private final ObjectNode recent = json(fixture("nvmetcli-new.json"));
    private NvmetBackend.Probe probe = PROBE;
    private List<String> warnings;

    private Configuration imported(Configuration before, JsonNode saved, boolean merge) {
        return edit(before, draft -> {
            NvmetImport.apply(draft, saved, merge, probe);
            warnings = draft.finish().warnings();
        });
    }

    private Configuration imported(JsonNode saved) {
        return imported(Configuration.EMPTY, saved, false);
    }

    private void assertWarnings(String... words) {
        assertThat(warnings)
                .zipSatisfy(
                        List.of(words), (warning, word) -> assertThat(warning).contains(word));
    }

    @Test
    void anOldFileKeepsADiskThatHostsKnowByItsNguid() {
        Configuration config = imported(old);
        assertThat(config.listeners().get("port-2").address()).isEqualTo("192.0.2.7");
        SubsystemConfig subsystem = config.subsystem("testnqn");
        assertThat(subsystem.model()).isEqualTo("Linux");
        assertThat(subsystem.allowAnyHost()).isFalse();
        assertThat(subsystem.hosts()).containsOnlyKeys("client");
        assertThat(subsystem.namespaces()).containsOnlyKeys(1, 3);
        assertThat(subsystem.namespaces().get(1).identifiers())
                .isEqualTo(
                        new Identifiers(Identifiers.NO_UUID, "3f2a9c1077b44e0d8a615d0c2b9e4f18", Identifiers.NO_EUI64));
        assertWarnings(
                "no serial",
                "namespace 1 of subsystem 'testnqn' has no UUID",
                "namespace 2 of subsystem 'testnqn' is disabled",
                "namespace 3 of subsystem 'testnqn' has no UUID",
                "must be set again");
        assertThat(imported(config, old, false)).isEqualTo(config);
    }

    @Test
    void aNewFileKeepsPathsKeysAndIdentities() {
        Configuration config = imported(recent);
        assertThat(config).isEqualTo(put(Configuration.EMPTY, yaml("""
                listeners:
                  - {name: port-1, address: 192.0.2.7, portId: 1, discovery: own,
                     anaStates: {1: optimized, 2: non-optimized}}
                  - {name: port-2, address: 'fe80::1%eth1', portId: 2, discovery: own,
                     anaStates: {1: inaccessible, 2: inaccessible}}
                  - {name: port-3, transport: tcp, address: 192.0.2.7, portId: 3, discovery: own, anaStates: {1: optimized}}
                referrals: [{name: rack-5, address: 192.0.2.50, port: 8009, portId: 0, listeners: [port-1, port-2]}]
                subsystems:
                  - <<: &common {model: Rack 4, controllerIdMin: 100, controllerIdMax: 999}
                    nqn: nqn.2026-01.com.example:disks
                    serial: 0012
                    listeners: [port-1, port-2]
                    hosts:
                      - {hostNqn: 'nqn.2026-01.com.example:keyed', dhchapKey: 'KEY1', dhchapControllerKey: 'KEY2',
                         dhchapHash: sha384, dhchapGroup: ffdhe4096}
                      - nqn.2026-01.com.example:plain
                    namespaces:
                      - nsid: 1
                        backend: {type: device, path: /dev/vg0/a}
                        uuid: 7c1e5a90-2b3d-4f68-9e07-a41d6c83b2f5
                        nguid: &none 00000000000000000000000000000000
                      - nsid: 2
                        backend: {type: file, path: /srv/b.img}
                        uuid: e49b07d3-6a15-4c2e-b8f0-19c7d5a3e664
                        nguid: *none
                        blockSize: 4096
                        anaGroup: 2
                      - nsid: 5
                        backend: {type: device, path: /dev/vg0/c}
                        uuid: 51d8f2a6-0c49-47b3-a5de-8b62e90f3c17
                        nguid: *none
                        enabled: false
                  - {<<: *common, nqn: 'nqn.2026-01.com.example:tcp-only', serial: 9b41c07e, allowAnyHost: true, listeners: [port-3]}
                """.replace("KEY1", key(1))
                .replace("KEY2", key(2)))));
        assertWarnings("referral 'spare' of port 1 is disabled", "has no namespace");
        assertThat(imported(config, recent, false)).isEqualTo(config);
    }

    @Test
    void numbersMayHaveQuotesOrAPoint() {
        JsonNode retyped = json(fixture("nvmetcli-new.json")
                .replaceAll("(enable\": \\d)", "$1.0")
                .replaceAll("(id\": )(\\d)", "$1\" $2\""));
        assertThat(retyped).isNotEqualTo(recent);
        assertThat(imported(retyped)).isEqualTo(imported(recent));
    }

    @Test
    void anAllZeroUuidIsNoUuid() {
        ((ObjectNode) old.at("/subsystems/0/namespaces/2/device")).put("uuid", Identifiers.NO_UUID);
        assertThat(imported(old).namespace(new NamespaceKey("testnqn", 3)).identifiers())
                .isEqualTo(new Identifiers(Identifiers.NO_UUID, Identifiers.NO_NGUID, Identifiers.NO_EUI64));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hosts", "ports", "subsystems"})
    void anySectionMayBeMissingAndNothingOpens(String section) {
        old.remove(section);
        assertThat(imported(old).subsystems().values())
                .noneMatch(subsystem -> subsystem.allowAnyHost() || subsystem.listeners() == null);
        assertThat(warnings).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "/ports/0/param, pi_enable, 1, protection information",
        "/ports/0/ana_groups/0/ana, state, persistent-loss, becomes inaccessible",
        "/hosts/0/dhchap, key, '', only a controller key",
        "/discovery, nqn, own, discovery.nqn",
        "/subsystems/0/attr, qid_max, 4, qid_max",
        "/subsystems/0/attr, novelty, 1, subsystems[0].attr.novelty is not known",
        "/subsystems/0/namespaces/0/resv, enable, 1, reservation"
    })
    void aLesserLossIsAWarning(String object, String field, String value, String warning) {
        ((ObjectNode) recent.at(object)).put(field, value);
        imported(recent);
        assertThat(warnings).hasSize(3).anyMatch(text -> text.contains(warning));
    }

    @ParameterizedTest
    @CsvSource({
        "/ports/0/addr, treq, required, secure channel",
        "/ports/2/addr, treq, required, secure channel",
        "/ports/2/addr, tsas, tls1.3, secure channel",
        "/ports/0/addr, treq, required., ports[0].addr.treq",
        "/ports/0/addr, trtype, roce, ports[0].addr.trtype",
        "/ports/0/addr, traddr, example.com, ports[0].addr",
        "/hosts/0/dhchap, hash, hmac(md5), hosts[0].dhchap.hash",
        "/hosts/0, tls_key, x, may be an access rule",
        "/hosts/0/dhchap, key, DHHC-1:00:AAAA:, hosts[0].dhchap.key",
        "/subsystems/0/attr, allow_any_host, 1, allowed_hosts",
        "/subsystems/0, allowed_hosts, h, must be a list",
        "/subsystems/0/namespaces/0/device, uuid, 12, uuid",
        "/subsystems/0/namespaces/0/device, path, (null), namespaces[0].device.path"
    })
    void whatWouldWidenAccessOrChangeADiskIsRefused(String object, String field, String value, String cause) {
        ((ObjectNode) recent.at(object)).put(field, value);
        assertRefused(() -> imported(recent), INVALID, cause);
    }

    @Test
    void aTcpPortOnWhichTlsIsOptionalIsCarriedOverWithAWarning() {
        ((ObjectNode) recent.at("/ports/2/addr")).put("tsas", "tls1.3").put("treq", "not required");

        assertThat(imported(recent).listeners().get("port-3").transport()).isEqualTo(TransportType.TCP);
        assertWarnings("is disabled", "port 3 offers TLS", "has no namespace");
    }

    @Test
    void aPortOfAnotherTransportIsLeftBehindWithAWarning() {
        ((ObjectNode) recent.at("/ports/2/addr")).put("trtype", "loop");

        assertThat(imported(recent).listeners()).containsOnlyKeys("port-1", "port-2");
        assertWarnings("is disabled", "port 3 (loop", "is on no RDMA or TCP port");
    }

    @Test
    void aMergeMayNotKeepAHostThatTheFileLacks() {
        Configuration before = config("{'subsystems': [{'nqn': 'testnqn', 'hosts': ['stranger']}]}");
        assertRefused(() -> imported(before, old, true), CONFLICT, "host 'stranger'");
        assertThat(imported(before, old, false).subsystem("testnqn").hosts()).containsOnlyKeys("client");
    }

    @Test
    void aKeyThatWasSetSinceStaysUnlessTheFileHasAnother() {
        String keyed = "{'subsystems': [{'nqn': '%s', 'hosts': [{'hostNqn': '%s', 'dhchapKey': '" + key(7) + "'}]}]}";
        assertThat(imported(config(keyed.formatted("testnqn", "client")), old, false)
                        .host("testnqn", "client")
                        .keys()
                        .host())
                .isEqualTo(key(7));
        assertThat(imported(config(keyed.formatted(DISKS, KEYED)), recent, false)
                        .host(DISKS, KEYED)
                        .keys())
                .isEqualTo(new HostKeys(key(1), key(2), List.of()));
    }

    @Test
    void aListenerThatHasTheAddressIsTakenOverEvenFromAFile() {
        var files = new TreeMap<>(Map.of("/a.yaml", yaml("listeners: [{name: main, address: 192.0.2.7}]")));
        Configuration before = edit(Configuration.EMPTY, draft -> FileDefinitions.apply(draft, files));
        Configuration after = imported(before, old, false);
        assertThat(after.listeners()).isEqualTo(before.listeners());
        assertThat(after.subsystem("testnqn").listeners()).containsExactly("main");
        assertThat(warnings).anyMatch(warning -> warning.contains("portId: 2 and discovery: own"));
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.7, 4420, 1", "0.0.0.0, 4420, 1", "192.0.2.8, 4420, 0", "192.0.2.7, 4421, 0"})
    void aListenerThatWouldRefuseHostsBeforeTheImportIsWarnedOf(String address, int port, int count) {
        String warning = "listener 'early' covers the address of port 2";
        Configuration before =
                config("{'listeners': [{'name': 'early', 'address': '%s', 'port': %d}]}".formatted(address, port));
        Configuration after = imported(before, old, false);
        assertThat(warnings).filteredOn(each -> each.contains(warning)).hasSize(count);
        imported(after, old, false);
        assertThat(warnings).noneMatch(each -> each.contains("covers the address"));
    }

    @Test
    void aPortKeepsItsIdUnlessAListenerThatStaysHasIt() {
        Configuration before = config("{'listeners': [{'name': 'main', 'address': '192.0.2.8', 'portId': 2}]}");
        assertThat(imported(before, old, false).listeners().get("port-2").portId())
                .isEqualTo(2);

        Configuration merged = imported(before, old, true);
        assertThat(merged.listeners().get("main").portId()).isEqualTo(2);
        assertThat(merged.listeners().get("port-2").portId()).isNotEqualTo(2);
        assertThat(warnings).anyMatch(warning -> warning.contains("port 2 gets another id"));
        assertThat(imported(merged, old, true)).isEqualTo(merged);
    }

    @Test
    void aReferralStaysWithItsPortAndKeepsItsId() {
        ((ObjectNode) recent.at("/ports/1/referrals/0/addr")).put("portid", "9");
        Configuration config = imported(recent);
        assertThat(config.referrals().values())
                .extracting(referral -> referral.name() + " " + referral.portId() + " " + referral.listeners())
                .containsExactly("five 9 [port-2]", "rack-5 0 [port-1]");
    }

    @Test
    void aBlockSizeThatNothingTellsMustBeStated() {
        probe = Edits.probe(new NvmetBackend.UnknownFile(true, "it lies on ZFS"));
        assertRefused(() -> imported(recent), INVALID, "namespaces[1].blockSize", "'/srv/b.img'", "ZFS");

        ObjectNode namespace = (ObjectNode) recent.at("/subsystems/0/namespaces/1");
        namespace.put("blockSize", 8192);
        assertRefused(() -> imported(recent), INVALID, "blockSize", "not 8192");
        namespace.put("blockSize", " 1024");
        assertThat(imported(recent).namespace(new NamespaceKey(DISKS, 2)).blockSize())
                .isEqualTo(1024);
        assertThat(warnings).hasSize(2);
    }

    @Test
    void aDiskWhoseUuidNvmetMadeUpIsWarnedOf() {
        imported(json(fixture("nvmetcli-nguid-only.json")));
        assertWarnings("nvmetcli save");
    }

    @Test
    void everyNamespaceIdOfNvmetcliImports() {
        ObjectNode saved = json(fixture("nvmetcli-large-nsid.json"));
        assertThat(imported(saved).subsystem("nqn.2026-01.com.example:a").namespaces())
                .containsOnlyKeys(4420);
        ObjectNode namespace = (ObjectNode) saved.at("/subsystems/0/namespaces/0");
        namespace.put("nsid", 8192);
        assertThat(imported(saved).subsystem("nqn.2026-01.com.example:a").namespaces())
                .containsOnlyKeys(8192);
        namespace.put("nsid", 8193);
        assertRefused(() -> imported(saved), INVALID, "1 to 8192");
    }

    @Test
    void aPassedThroughControllerIsWarnedOfHoweverItWasSaved() {
        ObjectNode saved = json(fixture("nvmetcli-passthru.json"));
        imported(saved);
        assertWarnings("passthru[0] is set");

        ((ObjectNode) saved.at("/subsystems/0/passthru/0")).put("enable", 0);
        imported(saved);
        assertWarnings();

        ((ObjectNode) saved.at("/subsystems/0")).remove("passthru");
        imported(saved);
        assertWarnings("older nvmetcli does not save");
    }

    @Test
    void eachPortListsOnlyItsOwnSubsystems() {
        Configuration config = imported(json(fixture("nvmetcli-two-ports.json")));
        assertThat(config.listeners().values())
                .extracting(ListenerConfig::discovery)
                .containsExactly(DiscoveryScope.OWN, DiscoveryScope.OWN);
        assertThat(config.subsystem("one").listeners()).containsExactly("port-1");
        assertWarnings();
    }

    @ParameterizedTest
    @CsvSource({"1234, 3412000000000000", "0xABC, bc0a000000000000", "f1e2d3c4b5a69788, 8897a6b5c4d3e2f1"})
    void aSerialThatAnOldKernelReversedIsWarnedOf(String serial, String shown) {
        ObjectNode attributes = (ObjectNode) old.at("/subsystems/0/attr");
        attributes.put("serial", serial).put("version", "1.3").put("model", "Linux");
        assertThat(imported(old).subsystem("testnqn").serial()).isEqualTo(serial);
        assertThat(warnings.getFirst()).contains(shown);

        attributes.put("qid_max", "128");
        imported(old);
        assertThat(warnings).noneMatch(warning -> warning.contains("serial"));
    }

    @Test
    void tooManyNamespacesAreRefusedBeforeAnyIsRead() {
        JsonNode saved =
                json("{'subsystems': [{'nqn': 's', 'namespaces': [" + "{},".repeat(Limits.NAMESPACES) + "{}]}]}");
        assertRefused(() -> imported(saved), CONFLICT, "the limit is 32768");
    }

    @Test
    void anotherDocumentDoesNotEmptyTheTarget() {
        assertRefused(() -> imported(json("{}")), INVALID, "not a file of nvmetcli");
        assertRefused(() -> imported(Documents.tree(imported(old).spec())), INVALID, "not a file of nvmetcli");
    }
}
