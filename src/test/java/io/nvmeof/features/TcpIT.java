package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What the Linux host finds on TCP beyond its data: discovery, addresses that come and go, and the traffic class. */
class TcpIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:tcp";
    private static final String[] PATIENT = {"--reconnect-delay=1", "--ctrl-loss-tmo=-1", "--nr-io-queues=1"};

    @BeforeAll
    void export() {
        guest.run("for name in a0 a1; do ip link add $name type dummy; ip link set $name up; done");
        api.export(NQN, Backend.newFile("tcp", "4MiB"));
    }

    @AfterEach
    void removeListeners() {
        api.get("/listeners")
                .forEach(listener ->
                        api.delete("/listeners/" + listener.get("name").asText()));
    }

    private void awaitStatus(String field, String words) {
        Wait.until(
                "the listener's " + field + " has " + words,
                () -> api.get("/listeners/main").at("/status/" + field).asText().contains(words));
    }

    @Test
    void discoveryListsBothTransportsThroughEither() {
        Link link = fabrics.softRoce();
        api.listen("rdma", link.address(), Connect.PORT);
        api.listenOnTcp("tcp", "0.0.0.0", Connect.PORT);
        api.put("/referrals/other", Map.of("transport", "tcp", "address", "192.0.2.9", "port", 8009));
        Connect byRdma = Connect.toDiscovery(link.address());

        for (Connect how : List.of(byRdma, byRdma.overTcp().port(Connect.PORT))) {
            assertThat(host.discover(how).stream()
                            .map(entry -> Stream.of("subtype", "trtype", "traddr", "trsvcid")
                                    .map(field -> entry.get(field).asText())
                                    .collect(Collectors.joining(" "))))
                    .containsExactlyInAnyOrder(
                            "current discovery subsystem " + how.transport() + " 192.0.2.1 4420",
                            "nvme subsystem rdma 192.0.2.1 4420",
                            "nvme subsystem tcp 192.0.2.1 4420",
                            "discovery subsystem referral tcp 192.0.2.9 8009");
        }
        api.delete("/referrals/other");

        api.patch("/listeners/tcp", Map.of("advertisedAddress", "198.18.0.9"));
        assertThat(host.discover(byRdma))
                .filteredOn(entry -> entry.get("trtype").asText().equals("tcp"))
                .singleElement()
                .matches(entry -> entry.get("traddr").asText().equals("198.18.0.9"));
    }

    @Test
    void ioRidesThroughAnAddressThatComesGoesAndMoves() {
        api.put("/listeners/main", Map.of("transport", "tcp", "address", "198.18.0.1", "port", Connect.TCP_PORT));
        awaitStatus("reason", "is not on any network interface");
        guest.run("ip address add 198.18.0.1/24 dev a0");
        awaitStatus("state", "listening");

        try (Controller controller =
                host.connect(Connect.to("198.18.0.1", NQN).overTcp().with(PATIENT))) {
            String disk = controller.disk(1);
            Fio.Run load = fio.startVerifying(disk, "--rate_iops=200");
            guest.run("ip address delete 198.18.0.1/24 dev a0");
            awaitStatus("state", "waiting");
            assertThat(service.health("ready").status()).isEqualTo(503);
            Wait.until(
                    "the target drops the silent host",
                    () -> api.get("/connections").isEmpty());

            guest.run("ip address add 198.18.0.1/24 dev a1");
            fio.awaitProgress(disk);
            service.health("ready").orThrow();
            guest.run("ip link set a1 carrier off");
            awaitStatus("reason", "has no link");
            guest.run("ip link set a1 carrier on");

            assertThat(load.stop().bytesRead()).isPositive();
        }
    }

    @Test
    void aLinkLocalListenerFollowsItsInterfaceToAnotherIndex() {
        api.put("/listeners/main", Map.of("transport", "tcp", "address", "fe80::1%l0", "port", Connect.TCP_PORT));
        Connect how = Connect.to("fe80::1%l0", NQN).overTcp().patient().with("--nr-io-queues=1");
        for (int round = 0; round < 2; round++) {
            guest.run("ip link add l0 type dummy; ip link set l0 up; ip address add fe80::1/64 dev l0 nodad");
            awaitStatus("state", "listening");
            try (Controller controller = host.connect(how)) {
                assertThat(fio.verify(controller.disk(1), "--size=64k").bytesRead())
                        .isEqualTo(64 << 10);
            }
            guest.run("ip link delete l0");
            awaitStatus("state", "waiting");
        }
    }

    @Test
    void theTargetSendsInTheListenersClass() {
        api.put(
                "/listeners/main",
                Map.of("transport", "tcp", "address", "127.0.0.1", "port", Connect.TCP_PORT, "tos", 104));

        try (Controller _ =
                host.connect(Connect.to("127.0.0.1", NQN).overTcp().patient().with("--nr-io-queues=1"))) {
            assertThat(guest.run("ss -Htn --tos state established sport = :%s", Connect.TCP_PORT)
                            .lines())
                    .hasSize(2)
                    .allMatch(line -> line.contains("tos:0x68"));
            assertThat(api.get("/connections").at("/0/transport").asText()).isEqualTo("tcp");
        }
    }
}
