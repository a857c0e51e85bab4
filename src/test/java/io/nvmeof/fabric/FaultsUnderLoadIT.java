package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.Footprint;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A host verifies its data while the target's device and the wire come and go. */
class FaultsUnderLoadIT extends FabricTest {
    private static final int WARM_UP_ROUNDS = 3;
    private static final int ROUNDS = 50;
    private static final int DEPTH = 8;
    /** Compiling and class loading go on for long. One queue's memory lost in each round would be well past this. */
    private static final long TOLERATED_GROWTH_KIB = 4 * 1024;

    private Wire wire;
    private Controller controller;
    private String disk;

    @BeforeEach
    void connectOverTheWire() {
        wire = fabrics.wire();
        api.export(NQN, Backend.newFile("disk", "16MiB"));
        api.listen("main", wire.target().address(), PORT);
        controller =
                host.connect(wire.connect(NQN).with("--reconnect-delay=1", "--ctrl-loss-tmo=-1", "--nr-io-queues=1"));
        disk = controller.disk(1);
    }

    @Test
    void ioRidesThroughARemovalAndACutWireAndAnotherDeviceDoesNotNotice() {
        Link other = fabrics.softRoce();
        api.export(NQN + "2", Backend.memory("8MiB"));
        api.listen("other", other.address(), PORT);
        String otherDisk = host.connect(other.address(), NQN + "2").disk(1);
        Fio.Run load = fio.startVerifying(disk);
        Fio.Run otherLoad = fio.startVerifying(otherDisk, "--iodepth=1", "--rate_iops=100");
        List<Integer> otherIds = idsOn(other);

        wire.target().removeDevice();
        awaitWaiting("main", "rxet was removed");
        fio.awaitProgress(otherDisk);
        wire.target().addDevice();
        awaitRecovery();

        wire.cut();
        Wait.until("the silent host is reaped", () -> idsOn(wire.target()).size() == 1);
        wire.mend();
        awaitRecovery();

        assertThat(load.stop().bytesRead()).isPositive();
        assertThat(otherLoad.stop().bytesWritten()).isPositive();
        assertThat(idsOn(other)).isEqualTo(otherIds);
        assertThat(events("internal_error")).isEmpty();
    }

    @Test
    @Tag("long")
    void fiftyRemovalsLeakNothing() {
        Fio.Run load = fio.startVerifying(disk, "--rate_iops=500", "--iodepth=" + DEPTH);
        removeAndAdd(WARM_UP_ROUNDS);
        var footprint = new Footprint(lab);
        // First, as the JVM answers it with a thread and a socket that stay.
        long nativeKib = footprint.nativeMemoryInUseKib();
        Map<String, Long> held = footprint.now();
        assertThat(held).containsEntry("qp", 2L);

        removeAndAdd(ROUNDS);

        Wait.until("the target holds no more than at first").untilAsserted(() -> {
            footprint.requireAtMost(held);
            long growth = footprint.nativeMemoryInUseKib() - nativeKib;
            System.out.println("Native memory grew by " + growth + " KiB from " + nativeKib + " KiB");
            assertThat(growth).isLessThan(TOLERATED_GROWTH_KIB);
        });
        assertThat(load.stop().bytesRead()).isPositive();
        assertThat(events("device_removed")).hasSize(WARM_UP_ROUNDS + ROUNDS);
        assertThat(events("internal_error")).isEmpty();
    }

    /** One script, as each call into the guest costs more than a removal. A round ends when writes complete again. */
    private void removeAndAdd(int rounds) {
        guest.start(
                        """
                        rounds=%1$s writes=%5$s
                        for ((round = 0; round < rounds; round++)); do
                          rdma link delete %2$s
                          read -ra before <%4$s
                          rdma link add %2$s type rxe netdev %3$s
                          until read -ra now <%4$s; ((now[4] > before[4] + writes)); do sleep 0.1; done
                        done
                        """,
                        rounds,
                        wire.target().device(),
                        wire.target().netdev(),
                        disk.replace("/dev/", "/sys/block/") + "/stat",
                        3 * DEPTH)
                .await(Duration.ofMinutes(15))
                .orThrow();
        awaitRecovery();
    }

    /** Until the host notices that its connection is dead, it calls it live. The target knows better. */
    private void awaitRecovery() {
        Wait.until("the host is back", () -> idsOn(wire.target()).size() == 3);
        fio.awaitProgress(disk);
    }

    private List<Integer> idsOn(Link link) {
        return ids().all().stream()
                .filter(id -> id.path("ifname").asText().equals(link.device()))
                .map(id -> id.path("cm-idn").asInt())
                .toList();
    }
}
