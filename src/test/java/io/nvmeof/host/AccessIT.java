package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Link;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may find and use a subsystem. */
class AccessIT extends GuestTest {
    private static final String OPEN = "nqn.2026-01.io.nvmeof:open";
    private static final String PRIVATE = "nqn.2026-01.io.nvmeof:private";
    private static final String HIDDEN = "nqn.2026-01.io.nvmeof:on-no-listener";
    private static final String FRIEND = "nqn.2026-01.io.nvmeof:friend";
    private static final String STRANGER = "nqn.2026-01.io.nvmeof:stranger";

    private Link roce;
    private Link iwarp;

    @BeforeAll
    void export() {
        roce = fabrics.softRoce();
        iwarp = fabrics.softIwarp();
        api.listen("any", "0.0.0.0", Connect.PORT);
        api.export(OPEN, Backend.memory("1MiB"));
        api.put("/subsystems/" + HIDDEN, Map.of("allowAnyHost", true, "listeners", List.of()));
        api.put("/subsystems/" + PRIVATE, Map.of("allowAnyHost", false));
        api.put("/subsystems/" + PRIVATE + "/hosts/" + FRIEND, Map.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"nqn.2026-01.io.nvmeof:unknown", HIDDEN})
    void aSubsystemThatIsNotOnThisListenerIsRefused(String nqn) {
        assertRefused(Connect.to(roce.address(), nqn), "Connect Invalid Data Parameter, subsysnqn \"" + nqn);
    }

    @Test
    void aHostOffTheListIsRefused() {
        for (Link link : List.of(roce, iwarp)) {
            assertRefused(Connect.to(link.address(), PRIVATE).as(STRANGER), "is not allowed, hostnqn: " + STRANGER);
        }
    }

    @Test
    void theListTakesEffectAsItChanges() {
        Connect guestHost = Connect.to(roce.address(), PRIVATE).as("nqn.2026-01.io.nvmeof:visitor");
        String entry = "/subsystems/" + PRIVATE + "/hosts/" + guestHost.hostNqn();

        api.put(entry, Map.of());
        try (Controller controller = host.connect(guestHost)) {
            assertThat(controller.attribute("state")).isEqualTo("live");
        }

        api.delete(entry);
        assertRefused(guestHost, "is not allowed");
    }

    @Test
    void discoveryListsOnlyWhatTheAskingHostMayUse() {
        assertThat(subsystems(roce, FRIEND))
                .map(entry -> entry.path("subnqn").asText())
                .containsExactlyInAnyOrder(OPEN, PRIVATE);
        assertThat(subsystems(roce, STRANGER))
                .map(entry -> entry.path("subnqn").asText())
                .containsExactly(OPEN);
    }

    @Test
    void discoveryGivesTheAddressThatTheHostReachedForAWildcardListener() {
        for (Link link : List.of(roce, iwarp)) {
            assertThat(subsystems(link, STRANGER))
                    .map(entry -> entry.path("traddr").asText())
                    .containsExactly(link.address());
        }
    }

    private List<JsonNode> subsystems(Link link, String hostNqn) {
        return host.discover(Connect.toDiscovery(link.address()).as(hostNqn)).stream()
                .filter(entry -> entry.path("subtype").asText().equals("nvme subsystem"))
                .toList();
    }

    /** The host's log tells the status of a refusal; nvme-cli reports them all alike. */
    private void assertRefused(Connect how, String logged) {
        KernelLog log = host.markKernelLog();

        assertThat(host.tryConnect(how).succeeded()).isFalse();
        assertThat(log.text()).contains(logged);
        assertThat(log.trouble()).isEmpty();
    }
}
