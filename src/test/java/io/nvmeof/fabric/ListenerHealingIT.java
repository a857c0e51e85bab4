package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Provider;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Listeners through the faults of devices, addresses and links, on the real kernel. */
class ListenerHealingIT extends FabricTest {
    @BeforeEach
    void exportADisk() {
        api.export(NQN, Backend.memory("8MiB"));
    }

    @Test
    void wildcardListenersStartWithNoDeviceAndKeepAChildOnEach() {
        api.put("/listeners/v4", Map.of("address", "0.0.0.0", "port", PORT));
        api.put("/listeners/v6", Map.of("address", "::", "port", PORT));
        awaitWaiting("v4", "RDMA device");
        assertThat(service.health("live").status()).isEqualTo(200);
        assertThat(service.health("ready").status()).isEqualTo(503);

        Link first = fabrics.softRoce();
        Link second = fabrics.add(Provider.SOFT_ROCE, "rxe1", "d1", "203.0.113.1");
        guest.run("ip address add 2001:db8::1/64 dev d1 nodad");
        awaitChildren("rxe0", "rxe1");
        assertThat(service.health("ready").status()).isEqualTo(200);
        assertServes(first.address());
        assertServes("2001:db8::1");

        // No connection is open, so no CM event comes, but one has used the device.
        first.removeDevice();
        awaitChildren("rxe1");
        first.addDevice();
        awaitChildren("rxe0", "rxe1");
        assertServes(first.address());

        // With a connection open, its ids hear of the removal and the listener still does not.
        host.connect(second.address(), NQN).disk(1);
        first.removeDevice();
        second.removeDevice();
        awaitWaiting("v6", "was removed");
        assertThat(api.get("/devices")).isEmpty();
        Reply readiness = service.health("ready");
        assertThat(readiness.status()).isEqualTo(503);
        assertThat(readiness.body()).contains("rxe1 was removed");
    }

    private void awaitChildren(String... devices) {
        awaitListening("v4", "0.0.0.0:" + PORT, devices);
        awaitListening("v6", ":::" + PORT, devices);
    }

    @ParameterizedTest
    @EnumSource
    void aBoundListenerGoesAndReturnsWithItsDevice(Provider provider) {
        Link link = fabrics.add(provider);
        api.listen("main", link.address(), PORT);
        assertServes(link.address());
        Peer idle = new Peer(guest);
        idle.request(link.address(), PORT, Peer.ADMIN_QUEUE);
        assertThat(idle.nextEvent()).startsWith("ESTABLISHED");
        markEvents();

        Job removal = guest.start("rdma link delete %s", link.device());
        awaitWaiting("main", link.device() + " was removed");
        Wait.until("the target has let go", () -> api.get("/devices").isEmpty());
        idle.exit();
        removal.await().orThrow();
        link.addDevice();
        awaitListening("main", link.address() + ":" + PORT, link.device());

        List<String> transitions = List.of("device_removed", "listener_waiting", "device_added", "listener_listening");
        assertThat(events().map(event -> event.path("type").asText()).filter(transitions::contains))
                .isEqualTo(transitions);
        assertThat(service.log()).contains("RDMA device " + link.device() + " was removed");
        assertServes(link.address());
    }

    @Test
    void aListenerAndItsProbeFollowTheirAddress() {
        String address = "198.51.100.7";
        String source = address + ":" + PORT;
        fabrics.softRoce();
        Link second = fabrics.add(Provider.SOFT_ROCE, "rxe1", "d1", "203.0.113.1");
        api.put("/listeners/main", Map.of("address", address, "port", PORT, "probePort", PROBE_PORT));
        awaitWaiting("main", "address 198.51.100.7 is not on any network interface");

        guest.run("ip address add %s/24 dev d0", address);
        awaitListening("main", source, "rxe0");
        assertServes(address);
        startProbe(address).await().orThrow();

        guest.run("ip address delete %1$s/24 dev d0; ip address add %1$s/24 dev d1", address);
        awaitListening("main", source, "rxe1");
        assertServes(address);
        startProbe(address).await().orThrow();

        second.removeDevice();
        awaitWaiting("main", "no RDMA device has address 198.51.100.7");
        second.addDevice();
        awaitListening("main", source, "rxe1");
        startProbe(address).await().orThrow();

        guest.run("ip address delete %s/24 dev d1", address);
        awaitWaiting("main", "is not on any network interface");
        assertThat(ids().all()).isEmpty();
    }

    @Test
    void aLinkLocalListenerWaitsForItsInterface() {
        fabrics.softRoce();
        guest.run("ip address add fe80::1/64 dev d0 nodad");
        api.put("/listeners/main", Map.of("address", "fe80::1%d1", "port", PORT));
        awaitWaiting("main", "address fe80::1%d1 is not on any network interface");

        fabrics.add(Provider.SOFT_ROCE, "rxe1", "d1", "203.0.113.1");
        guest.run("ip address add fe80::1/64 dev d1 nodad");

        awaitListening("main", "fe80::1:" + PORT, "rxe1");
        assertServes("fe80::1%d1");
    }

    @Test
    void aListenerThatCannotServeSaysWhyAndAWrongPortIsRejected() {
        Link link = fabrics.softRoce();
        api.put("/listeners/loopback", Map.of("address", "127.0.0.1", "port", PORT));
        awaitWaiting("loopback", "no RDMA device has address 127.0.0.1");
        assertThat(service.health("ready").status()).isEqualTo(503);
        KernelLog log = host.markKernelLog();
        assertThat(host.tryConnect(Connect.to(link.address(), NQN)).succeeded()).isFalse();
        assertThat(log.text()).contains("status 8");

        Job other = guest.start("exec rping -s -a %s -p %s", link.address(), PORT);
        Wait.until("rping listens", () -> fabrics.resources("cm_id").toString().contains("rping"));
        api.put("/listeners/main", Map.of("address", link.address(), "port", PORT));
        awaitWaiting("main", "192.0.2.1:4420 is in use");
        other.close();
        awaitListening("main", "192.0.2.1:" + PORT, "rxe0");
    }

    private void listenOnABond(String failOverMac) {
        guest.run("""
                ip -batch - <<END
                link add b0 type bond mode active-backup miimon 100 fail_over_mac %s
                link add s0 master b0 type dummy
                link add s1 master b0 type dummy
                address add 192.0.2.1/24 dev b0
                link set b0 up
                END
                rdma link add rxe0 type rxe netdev b0
                """, failOverMac);
        api.put("/listeners/main", Map.of("address", "192.0.2.1", "port", PORT, "probePort", PROBE_PORT));
        awaitListening("main", "192.0.2.1:" + PORT, "rxe0");
    }

    @Test
    void aBondFailOverThatKeepsTheHardwareAddressKeepsTheListener() {
        listenOnABond("none");
        List<Integer> listening = idNumbers();
        String disk = host.connect(Connect.to("192.0.2.1", NQN).with("--reconnect-delay=1"))
                .disk(1);
        markEvents();

        guest.run("ip link set b0 type bond active_slave s1");

        assertThat(fio.verify(disk, "--bs=64k", "--size=1m").bytesRead()).isEqualTo(1 << 20);
        assertThat(idNumbers()).containsAll(listening);
        assertThat(events("listener_waiting")).isEmpty();
        startProbe("192.0.2.1").await().orThrow();
    }

    @Test
    void aBondFailOverMakesANewListenerAndTheHostReconnects() {
        listenOnABond("active");
        Controller controller = host.connect(Connect.to("192.0.2.1", NQN).with("--reconnect-delay=1"));
        String disk = controller.disk(1);
        List<Integer> before = idNumbers();
        Fio.Run load = fio.startVerifying(disk);
        markEvents();

        guest.run("ip link set b0 type bond active_slave s1");

        Wait.until("every id is new")
                .untilAsserted(
                        () -> assertThat(idNumbers()).hasSameSizeAs(before).doesNotContainAnyElementsOf(before));
        controller.awaitState("live");
        fio.awaitProgress(disk);
        load.stop();
        startProbe("192.0.2.1").await().orThrow();
        assertThat(events("listener_waiting"))
                .singleElement()
                .matches(event -> event.path("reason").asText().contains("bond fail-over"));
        assertThat(events("listener_listening")).hasSize(1);
    }

    private List<Integer> idNumbers() {
        return ids().all().stream().map(id -> id.path("cm-idn").asInt()).toList();
    }

    @Test
    void aDeviceIsDescribedAndALostCarrierShows() {
        Link link = fabrics.softRoce();
        guest.run("ip link set d0 carrier on");
        api.listen("main", link.address(), PORT);
        Controller controller = host.connect(link.address(), NQN);
        JsonNode device = api.get("/devices").path(0);
        assertThat(device.path("name").asText()).isEqualTo("rxe0");
        assertThat(device.path("guid").asText()).isEqualTo(guest.run("cat /sys/class/infiniband/rxe0/node_guid"));
        assertThat(device.path("state").asText()).isEqualTo("active");
        assertThat(device.path("addresses").toString()).contains("\"192.0.2.1\"");
        assertThat(device.path("children").toString()).contains("main");
        assertThat(device.path("queues").asText()).isEqualTo(controller.attribute("queue_count"));
        assertThat(device.path("connections").asInt()).isEqualTo(1);
        assertThat(device.at("/ports/0/linkLayer").asText()).isEqualTo("ethernet");
        assertThat(device.at("/ports/0/mtu").asInt()).isEqualTo(4096);
        assertThat(device.at("/ports/0/gids").toString()).contains("0000:0000:0000:0000:0000:ffff:c000:0201");
        controller.disconnect();

        guest.run("ip link set d0 carrier off");
        Wait.until("readiness fails", () -> service.health("ready").status() == 503);
        assertThat(api.get("/devices").at("/0/state").asText()).isEqualTo("down");
        assertThat(listenerStatus("main").path("reason").asText()).isEqualTo("RDMA device rxe0 has no link");

        guest.run("ip link set d0 carrier on");
        Wait.until("readiness returns", () -> service.health("ready").status() == 200);
        assertThat(events("port_down")).hasSize(1);
        assertThat(events("port_up")).hasSize(1);
        assertServes(link.address());
    }
}
