package io.nvmeof.config;

import static io.nvmeof.config.Edits.assertRefused;
import static io.nvmeof.config.Edits.config;
import static io.nvmeof.config.Edits.json;
import static io.nvmeof.config.Edits.spec;
import static io.nvmeof.config.field.ConfigException.Kind.INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.field.Addresses;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.format.Sizes;
import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.nvme.AnaState;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What one object's fields accept, and how a refusal names the field. */
class FieldRulesTest {
    @ParameterizedTest
    @CsvSource({
        "4096,4096",
        "512B,512",
        "1KiB,1024",
        "1 kb,1000",
        "1.5G,1610612736",
        "2Ti,2199023255552",
        "1024PiB,1152921504606846976"
    })
    void sizesHaveUnits(String text, long bytes) {
        assertThat(Sizes.bytes("size", text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "-1", "1,5G", "1,024", "1025PiB", "G", "1 GiBs", "9999999999999999999"})
    void aSizeThatIsUnclearIsRefused(String text) {
        assertRefused(() -> Sizes.bytes("size", text), INVALID, "size: ");
    }

    @ParameterizedTest
    @CsvSource({
        "2001:DB8:0:0::01,2001:db8::1",
        "[::],::",
        "FE80::1%Eth0.5,fe80::1%Eth0.5",
        "[fe80::1%3],fe80::1%3",
        "::ffff:192.0.2.1,192.0.2.1"
    })
    void anAddressHasOneForm(String written, String stored) {
        assertThat(Addresses.canonical("address", written)).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            listeners | 'name': 'a'                                                       | address: is required
            listeners | 'address': '::'                                                   | name: is required
            listeners | 'name': 'a/b', 'address': '::'                                    | name:
            listeners | 'name': 'a', 'address': 'localhost'                               | address: 'localhost' is not an IP
            listeners | 'name': 'a', 'address': '192.0.2.1:4420'                          | address:
            listeners | 'name': 'a', 'address': '192.0.2'                                 | address: '192.0.2' has a leading zero or fewer
            listeners | 'name': 'a', 'address': '192.0.2.010'                             | address: '192.0.2.010' has a leading zero
            listeners | 'name': 'a', 'address': '2001:db8::1%eth0'                        | address: '2001:db8::1%eth0' names an interface
            listeners | 'name': 'a', 'address': '224.0.0.1'                               | address: '224.0.0.1' is a multicast
            listeners | 'name': 'a', 'address': '::', 'port': 65536                       | port: must be from 1 to 65535
            listeners | 'name': 'a', 'address': '::', 'port': 44.2                        | port: must be a whole number
            listeners | 'name': 'a', 'address': '::', 'prot': 1                           | prot: unknown field
            listeners | 'name': 'a', 'address': '::', 'anaStates': {'129': 'optimized'}   | anaStates: must be from 1 to 128
            listeners | 'name': 'a', 'address': '::', 'anaStates': {'1': 'standby'}       | anaStates.1: must be one of optimized
            listeners | 'name': 'a', 'address': '::', 'anaStates': ['optimized']          | anaStates: must be an object
            referrals | 'name': 'a', 'address': '0.0.0.0'                                 | address: must be one that hosts can
            referrals | 'name': 'a', 'address': 'fe80::1%eth0'                            | address: 'fe80::1%eth0' names an interface
            subsystems | 'nqn': 'nqn.2014-08.org.nvmexpress.discovery'                    | nqn: is that of the discovery
            subsystems | 'nqn': '..'                                                      | nqn:
            subsystems | 'nqn': 'a', 'serial': '123456789012345678901'                    | serial:
            subsystems | 'nqn': 'a', 'model': 'é'                                         | model:
            subsystems | 'nqn': 'a', 'allowAnyHost': 'maybe'                              | allowAnyHost: must be true or false
            subsystems | 'nqn': 'a', 'controllerIdMin': 9, 'controllerIdMax': 8           | controllerIdMax: must be from 9
            subsystems | 'nqn': 'a', 'hosts': 'h'                                         | hosts: must be a list
            subsystems | 'nqn': 'a', 'hosts': [null]                                      | hosts[0]: must not be empty
            subsystems | 'nqn': 'a', 'hosts': ['h', 'h']                                  | hosts[1].hostNqn: 'h' is in the list twice
            subsystems | 'nqn': 'a', 'hosts': [{'hostNqn': 'h', 'keyOverlapSeconds': -1}] | hosts[0].keyOverlapSeconds:
            """)
    void aBadFieldIsNamed(String list, String fields, String message) {
        assertRefused(() -> config("{'" + list + "': [{" + fields + "}]}"), INVALID, list + "[0]." + message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'type': 'tape'                                 |                     | backend.type
            'type': null                                   |                     | backend.type
            'type': 'file'                                 |                     | backend.path
            'type': 'file', 'path': 'relative'             |                     | backend.path
            'type': 'file', 'path': '/a/../b'              |                     | backend.path
            'type': 'memory'                               |                     | backend.size
            'type': 'memory', 'size': 511                  |                     | backend.size
            'type': 'memory', 'size': '1M', 'path': '/a'   |                     | backend.path
            'type': 'device', 'path': '/a', 'size': '1M'   |                     | backend.size
            'type': 'null', 'size': '1M'                   | , 'blockSize': 520  | blockSize
            'type': 'null', 'size': '1M'                   | , 'uuid': '1234'    | uuid
            'type': 'null', 'size': '1M'                   | , 'anaGroup': 0     | anaGroup
            'type': 'null', 'size': '1M'                   | , 'hosts': ['.']    | hosts
            """)
    void aBadFieldOfANamespaceIsNamed(String backend, String more, String field) {
        assertRefused(
                () -> config("{'subsystems': [{'nqn': 'a', 'namespaces': [{'nsid': 1, 'backend': {%s}%s}]}]}"
                        .formatted(backend, more == null ? "" : more)),
                INVALID,
                "subsystems[0].namespaces[0]." + field + ": ");
    }

    @Test
    void anNqnIsLimitedInBytes() {
        assertThat(Fields.nqn("nqn", "é".repeat(111) + "x")).hasSize(112);
        assertRefused(() -> Fields.nqn("nqn", "é".repeat(112)), INVALID, "223 bytes");
    }

    @Test
    void aJsonNumberKeepsItsDigits() {
        assertThat(spec("{'model': 1.10}", SubsystemSpec.class).model()).isEqualTo("1.10");
        assertThat(spec("{'size': 10737418240.0}", BackendSpec.class).size().bytes())
                .isEqualTo(10L << 30);
    }

    @Test
    void aTrafficClassIsOneByte() {
        String listener = "{'listeners': [{'name': 'a', 'address': '::', 'tos': %s}]}";
        assertThat(Edits.config(listener.formatted("'255'"))
                        .listeners()
                        .get("a")
                        .tos())
                .isEqualTo(255);
        assertThat(Edits.config(listener.formatted("null")).listeners().get("a").tos())
                .isNull();
        assertRefused(() -> Edits.config(listener.formatted(256)), INVALID, "tos", "0 to 255");
        assertRefused(() -> Edits.config(listener.formatted(-1)), INVALID, "tos", "0 to 255");
    }

    @Test
    void aPatchRemovesOneAnaState() {
        ObjectNode listener = json("{'address': '::', 'anaStates': {'1': 'inaccessible', '2': 'Non_Optimized'}}");
        Documents.mergePatch(listener, json("{'anaStates': {'1': null}}"));
        assertThat(ListenerConfig.from("a", Documents.bind(listener, ListenerSpec.class), null, null)
                        .anaStates())
                .isEqualTo(Map.of(2, AnaState.NON_OPTIMIZED));
    }
}
