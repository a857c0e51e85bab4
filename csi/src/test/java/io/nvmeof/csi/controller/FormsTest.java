package io.nvmeof.csi.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.csi.api.HostKeys;
import io.nvmeof.csi.api.NodeId;
import io.nvmeof.csi.api.Publication;
import io.nvmeof.csi.api.Rest;
import io.nvmeof.lab.Json;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What Kubernetes stores for the driver, and what it tells the driver, keeps its meaning. */
class FormsTest {
    private static final byte[] NODE_SECRET =
            HexFormat.of().parseHex("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
    private static final byte[] OTHER_SECRET =
            HexFormat.of().parseHex("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb");

    /** The secrets and the public value are those of RFC 7748. */
    @Test
    void aNodeAndTheControllerAgreeOnKeysThatNeitherSends() {
        NodeId node = NodeId.of("worker-1", NODE_SECRET);
        String host = node.hostNqn(HostKeys.publicValueOf(OTHER_SECRET));

        HostKeys keys = HostKeys.agree(NODE_SECRET, NodeId.publicValueIn(host), host);

        assertThat(node).hasToString("worker-1/8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");
        assertThat(keys).isEqualTo(HostKeys.agree(OTHER_SECRET, node.publicValue(), host));
        assertThat(keys.host())
                .isNotEqualTo(keys.controller())
                .isEqualTo("DHHC-1:00:PK7SoAHRufV5z4wU+hYaNLT6V5WdIYOJXgUO0QG2CF+WVs1b:");
        assertThat(NodeId.of("n".repeat(253), NODE_SECRET).hostNqn(node.publicValue()))
                .hasSizeLessThanOrEqualTo(223);
    }

    @Test
    void aStoredContextOpensAndNoneCanAddAnOption() {
        Map<String, String> stored = Map.of(
                "hostNqn",
                "nqn.2026-01.io.nvmeof:csi-node:w:8520f0098930a754:" + "a".repeat(64),
                "uuid",
                "0e4c8b52-7a3d-4d0e-9f11-5b6a7c8d9e0f",
                "paths",
                "rdma/2001:db8::1/4420 tcp/192.0.2.1/4420",
                "authenticated",
                "true",
                "ioQueues",
                "4",
                "blank",
                "false");

        assertThat(Publication.of(stored).asContext()).isEqualTo(stored);
        for (String name : List.of("hostNqn", "uuid", "paths", "ioQueues")) {
            Map<String, String> changed = new HashMap<>(stored);
            changed.merge(name, ",host_iface=lo", String::concat);
            assertThatThrownBy(() -> Publication.of(changed)).hasMessageStartingWith("INVALID_ARGUMENT");
        }
    }

    @Test
    void parametersAreTakenAsTheyAreTyped() {
        assertThat(Parameters.of(Map.of(
                        "Transports",
                        " RDMA , tcp ",
                        "blocksize",
                        "512 ",
                        "authentication",
                        "False",
                        "csi.storage.k8s.io/pv/name",
                        "x")))
                .isEqualTo(new Parameters("default", List.of("rdma", "tcp"), false, false, 512, 4));
        assertThatThrownBy(() -> Parameters.of(Map.of("authentication", "no"))).hasMessageContaining("true or false");
        assertThatThrownBy(() -> Parameters.of(Map.of("pool", "../config"))).hasMessageContaining("the name of a pool");
    }

    @Test
    void aNodesNewPodTakesThePlaceOfItsOldOne() {
        JsonNode slices = Json.parse("""
                {"items": [{"ports": [{"name": "management", "port": 9000}, {"name": "api", "port": 8080}], "endpoints": [
                  {"nodeName": "a", "addresses": ["10.0.0.2"], "zone": "east"},
                  {"nodeName": "a", "addresses": ["10.0.0.1"], "conditions": {"terminating": true}},
                  {"nodeName": "b", "addresses": ["fd00::1"]}]}, {"ports": null, "endpoints": null}]}""");

        assertThat(Targets.in(slices, new Rest(Path.of("token"), Optional.empty())))
                .extracting(target -> target.name() + " " + target.zone() + " " + target.address())
                .containsExactly("a east http://10.0.0.2:8080", "b default http://[fd00::1]:8080");
    }
}
