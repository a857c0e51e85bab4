package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Link;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The Linux host, while documents leave it out and put it back. */
class DroppedHostIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:dropped";

    private void put(Link link, String hostLine) {
        String document = """
            listeners: [{name: main, address: '%s'}]
            subsystems:
              - nqn: %s
                namespaces: [{nsid: 1, backend: {type: memory, size: 1M}}]
                hosts:
                  %s
            """.formatted(link.address(), NQN, hostLine);
        api.send("PUT", "/config", document, Map.of("Content-Type", "application/yaml"))
                .orThrow();
    }

    @Test
    void aHostThatIsCommentedOutIsRefusedAndNeedsItsKeyWhenItReturns() {
        Link link = fabrics.softRoce();
        String key = guest.run("nvme gen-dhchap-key --nqn=%s", Host.NQN);
        Connect keyless = Connect.to(link.address(), NQN).patient().with("--nr-io-queues=1");
        Connect keyed = keyless.with("--dhchap-secret=" + key);
        put(link, "- {hostNqn: '%s', dhchapKey: '%s'}".formatted(Host.NQN, key));
        String serial = api.get("/subsystems/" + NQN).get("serial").asText();

        put(link, "# - " + Host.NQN);
        assertThat(host.tryConnect(keyed).succeeded()).isFalse();

        api.put("/config?force=true", Map.of());
        put(link, "- " + Host.NQN);
        assertThat(host.tryConnect(keyless).succeeded()).isFalse();
        try (Controller controller = host.connect(keyed)) {
            assertThat(controller.attribute("serial").strip()).isEqualTo(serial);
        }
    }
}
