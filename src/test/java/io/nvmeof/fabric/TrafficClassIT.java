package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wire;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A listener's {@code tos}, as the packets on the wire show it. */
class TrafficClassIT extends FabricTest {
    private static final int OF_HOST = 32;
    private static final int LOSSLESS = 106;
    private static final int EXPEDITED = 184;
    private static final List<Integer> CLASSES = List.of(OF_HOST, LOSSLESS, EXPEDITED);
    private static final int DISK_BYTES = 1 << 20;

    private Wire wire;

    @Test
    void onRoceTheTargetSendsInTheListenersClassAndWithoutOneInTheHosts() {
        wire = fabrics.wire();
        countByClass();
        api.put("/listeners/main", Map.of("address", wire.target().address(), "port", PORT));
        Controller unmarked = connect("unmarked");

        api.patch("/listeners/main", Map.of("tos", LOSSLESS));
        Controller lossless = connect("lossless");

        api.patch("/listeners/main", Map.of("tos", EXPEDITED));
        Controller expedited = connect("expedited");

        assertReadsIn(OF_HOST, unmarked);
        assertReadsIn(LOSSLESS, lossless);
        assertReadsIn(EXPEDITED, expedited);
        assertThat(fio.verify(lossless.disk(1), "--bs=128k").bytesRead()).isEqualTo(DISK_BYTES);
        assertThat(events("controller_disconnected")).isEmpty();

        expedited.close();
        wire.target().removeDevice();
        awaitWaiting("main", "rxet was removed");
    }

    /** Soft iWARP ignores the class, so only this much can be seen. */
    @Test
    void onIwarpAChangeKeepsTheListenerAndItsConnections() {
        Link link = fabrics.softIwarp();
        api.export(NQN, Backend.memory("1MiB"));
        api.put("/listeners/main", Map.of("address", "0.0.0.0", "port", PORT, "tos", LOSSLESS));
        Controller before =
                host.connect(Connect.to(link.address(), NQN).patient().with("--nr-io-queues=1"));

        api.patch("/listeners/main", Map.of("tos", EXPEDITED));

        assertThat(events("controller_disconnected")).isEmpty();
        assertThat(events("listener_waiting")).isEmpty();
        assertThat(fio.verify(before.disk(1), "--bs=128k").bytesRead()).isEqualTo(DISK_BYTES);
        assertServes(link.address());
    }

    private Controller connect(String name) {
        String nqn = NQN + "-" + name;
        api.export(nqn, Backend.memory("1MiB"));
        return host.connect(wire.connect(nqn).patient().with("--tos=" + OF_HOST, "--nr-io-queues=1"));
    }

    /** Gives each class a counter, with the class as its index, of what arrives at the host. */
    private void countByClass() {
        String netdev = wire.host().netdev();
        guest.run("tc qdisc add dev %s ingress", netdev);
        for (int tos : CLASSES) {
            guest.run(
                    "tc filter add dev %1$s ingress protocol ip u32 match ip tos %2$s 0xff action pass index %3$s",
                    netdev, "0x" + Integer.toHexString(tos), tos);
        }
    }

    private void assertReadsIn(int tos, Controller controller) {
        String disk = controller.disk(1);
        long before = bytesIn(tos);
        guest.run("dd if=%s of=/dev/null bs=128k iflag=direct", disk);
        assertThat(bytesIn(tos) - before).as("bytes in class %s", tos).isGreaterThan(DISK_BYTES);
    }

    private long bytesIn(int tos) {
        return Json.parse(guest.run("tc -s -j actions get action gact index %s", tos))
                .findPath("bytes")
                .asLong();
    }
}
