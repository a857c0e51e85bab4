package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DiscoveryIT extends GuestTest {
    private Link link;

    @BeforeAll
    void listen() {
        link = fabrics.softRoce();
        api.listen("main", link.address(), Connect.PORT);
        api.export("found", Backend.memory("1MiB"));
    }

    private List<String> discover(Connect how) {
        return host.discover(how).stream()
                .map(entry -> Stream.of("subtype", "traddr", "trsvcid")
                        .map(field -> entry.get(field).asText())
                        .collect(Collectors.joining(" ")))
                .toList();
    }

    @Test
    void theLogNamesItselfItsSubsystemsAndOtherServices() {
        api.put("/referrals/other", Map.of("address", "192.0.2.9", "port", 8009));
        assertThat(discover(Connect.toDiscovery(link.address())))
                .containsExactly(
                        "current discovery subsystem 192.0.2.1 4420",
                        "nvme subsystem 192.0.2.1 4420",
                        "discovery subsystem referral 192.0.2.9 8009");
        api.delete("/referrals/other");
        assertThat(discover(Connect.toDiscovery(link.address()))).hasSize(2);
    }

    @Test
    void aPersistentConnectionHearsOfEachChange() {
        // The kernel passes the event on as a uevent, on which udev would run nvme connect-all.
        try (Controller discovery =
                        host.connect(Connect.toDiscovery(link.address()).with("--keep-alive-tmo=60"));
                Job uevents = guest.start("exec socat -d -d -u SOCKET-RECV:16:2:15:x00000000000001000000 STDOUT")) {
            Wait.until("socat listens", () -> uevents.err().contains("starting data transfer loop"));
            for (int changes = 1; changes <= 2; changes++) {
                api.export("later" + changes);
                int expected = changes;
                Wait.until(
                        "the host has the event", () -> uevents.out().split("NVME_AEN=0x70f002", -1).length > expected);
                assertThat(guest.run(
                                "nvme get-log %s --log-id=0x70 --log-len=8192 --raw-binary | tr -d '\\0'",
                                discovery.path()))
                        .contains("later" + changes);
            }
        }
        api.delete("/subsystems/later1");
        api.delete("/subsystems/later2");
    }

    @Test
    void anEntryStaysAsItIsWhenAListenerIsAddedBeforeIt() {
        Connect discovery = Connect.toDiscovery(link.address());
        List<JsonNode> before = host.discover(discovery);
        api.listen("a-first", link.address(), 4422);
        assertThat(host.discover(discovery)).hasSize(before.size() + 1).containsAll(before);
        api.delete("/listeners/a-first");
    }

    @Test
    void connectAllKnowsTheControllerThatItHasOnIpv6() {
        guest.run("ip address add fd00::1/64 dev %s nodad", link.netdev());
        api.listen("six", "fd00:0:0:0:0:0:0:1", 4423);
        api.patch("/listeners/six", Map.of("discovery", "own"));
        Connect how = Connect.to("fd00::1", "found").port(4423);
        try (Controller controller = host.connect(how)) {
            guest.run(
                    "nvme connect-all --transport=rdma --traddr=fd00::1 --trsvcid=4423 --hostnqn=%s --hostid=%s",
                    how.hostNqn(), how.hostId());
            assertThat(host.controllers()).containsExactly(controller);
            assertThat(discover(Connect.toDiscovery("fd00::1").port(4423)))
                    .containsExactly("current discovery subsystem fd00::1 4423", "nvme subsystem fd00::1 4423");
        }
        api.delete("/listeners/six");
    }

    @Test
    void aLinkLocalAddressServesOnItsLink() {
        guest.run("ip address add fe80::1/64 dev %s nodad", link.netdev());
        String scoped = "fe80::1%" + link.netdev();
        api.listen("local", scoped, 4421);

        assertThat(discover(Connect.toDiscovery(scoped).port(4421))).contains("nvme subsystem fe80::1 4421");
        assertThat(discover(Connect.toDiscovery(link.address()))).noneMatch(entry -> entry.contains("fe80"));
        try (Controller controller = host.connect(Connect.to(scoped, "found").port(4421))) {
            assertThat(fio.verify(controller.disk(1)).bytesRead()).isEqualTo(1 << 20);
        }
        api.put("/listeners/late", Map.of("address", "fe80::2%" + link.netdev(), "port", 4421));
        Connect discovery = Connect.toDiscovery(scoped).port(4421);
        assertThat(discover(discovery)).noneMatch(entry -> entry.contains(":2 4421"));
        guest.run("ip address add fe80::2/64 dev %s nodad", link.netdev());
        Wait.until(
                "the log names an address that came late",
                () -> discover(discovery).contains("nvme subsystem fe80::2 4421"));
        api.delete("/listeners/late");
        api.delete("/listeners/local");
    }
}
