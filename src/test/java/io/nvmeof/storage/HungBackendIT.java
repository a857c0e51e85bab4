package io.nvmeof.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A backend that does not answer holds up its own commands and nothing else, and its late writes do no harm. */
class HungBackendIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:hung";
    private static final int KEEP_ALIVE_SECONDS = 10;
    private static final String WRITE = "echo %s | dd of=%s bs=4096 seek=%s conv=sync oflag=direct\n";

    private Wire wire;

    @BeforeEach
    void listen() {
        wire = fabrics.wire();
        api.listen("bound", wire.target().address(), Connect.PORT);
    }

    @AfterEach
    void resetLab() {
        lab.reset();
    }

    @Test
    @Tag("long")
    void otherNamespacesKeepAlivesTheApiAndTheRemovalOfADeviceGoOn() {
        Mapping device = disks.map(8, "linear " + disks.memoryDevice(8, 512) + " 0");
        Mapping underFile = disks.map(16, "linear " + disks.memoryDevice(16, 512) + " 0");
        api.export(
                NQN,
                Backend.device(device.path()),
                new Backend("file", disks.ext4Volume(underFile.path()) + "/disk", "4MiB"),
                Backend.newFile("healthy", "2MiB"));
        Controller controller = connect();
        List<String> hung = List.of(controller.disk(1), controller.disk(2));
        String healthy = controller.disk(3);
        // The host's own time-out would end the connection if the guest were slow enough.
        guest.run("for path in /sys/class/nvme/*/nvme*n*; do echo 600000 >$path/queue/io_timeout; done");
        KernelLog log = host.markKernelLog();
        List<String> connected = api.get("/connections").findValuesAsText("connectedAt");

        device.suspend();
        underFile.suspend();
        List<Fio.Run> stuck = hung.stream()
                .map(disk -> fio.start(
                        disk,
                        "--rw=write",
                        "--bs=128k",
                        "--iodepth=32",
                        "--size=4m",
                        "--verify=crc32c",
                        "--verify_state_save=0"))
                .toList();
        Wait.until("the host has sent its writes", () -> writesInFlight(controller) == 64);

        assertThat(fio.verify(healthy, "--bs=64k", "--iodepth=8").bytesRead()).isEqualTo(2 << 20);
        api.put("/subsystems/" + NQN + "/namespaces/4", Map.of("backend", Backend.newFile("new", "1MiB")));
        assertThat(service.metrics().samples("nvmeof_namespace_available")).hasSize(4);
        // The host first waits until a keep-alive is due, and then for its answer.
        guest.run("sleep %s", 2 * KEEP_ALIVE_SECONDS);
        assertThat(api.get("/connections").findValuesAsText("connectedAt"))
                .hasSize(1)
                .isEqualTo(connected);
        assertThat(service.health("live").status()).isEqualTo(200);
        assertThat(log.trouble()).isEmpty();

        wire.target().removeDevice();
        wire.target().addDevice();
        assertThat(fio.verify(healthy, "--bs=64k", "--randseed=2").bytesRead()).isEqualTo(2 << 20);
        assertThat(stuck).allMatch(run -> run.job().isRunning());

        device.resume();
        underFile.resume();
        assertThat(stuck).allSatisfy(run -> assertThat(run.await().bytesRead()).isEqualTo(4 << 20));
    }

    /** A disk with two ways to it, of which the first hangs, so that a later write could overtake an earlier one. */
    @Test
    void aDeadConnectionsWriteNeverLandsAfterTheNewerOne() {
        String medium = disks.memoryDevice(4, 512);
        Mapping slowWay = disks.map(4, "linear " + medium + " 0");
        Mapping twoWays = disks.map(4, "switch 2 8192 0 " + slowWay.path() + " 0 " + medium + " 0");
        api.export(NQN, Backend.device(twoWays.path()));
        String disk = connect().disk(1);

        slowWay.suspend();
        Job oldThenNew = guest.start(WRITE + WRITE, "old", disk, 0, "new", disk, 0);
        awaitWriteIn(twoWays);
        guest.run("dmsetup message %s 0 set_region_mappings 0:1", twoWays.name());
        String dead = api.get("/connections").at("/0/id").asText();
        api.listen("other", wire.target().address(), Connect.PORT + 1);
        Controller otherPath = host.connect(wire.connect(NQN).port(Connect.PORT + 1));
        otherPath.disk(1);
        api.delete("/connections/" + dead);

        Wait.until(
                "the host has sent the old write again",
                () -> !oldThenNew.isRunning() || writesInFlight(otherPath) > 0);
        guest.run(WRITE, "other", disk, 2);
        assertThat(block(medium, 2)).isEqualTo("other");
        assertThat(block(medium, 0)).isEmpty();
        assertThat(oldThenNew.isRunning()).isTrue();

        slowWay.resume();
        oldThenNew.await().orThrow();
        assertThat(block(medium, 0)).isEqualTo("new");
    }

    @Test
    @Tag("long")
    void aKilledProcessKeepsItsBackendUntilItsLastWriteHasEnded() {
        String medium = disks.memoryDevice(4, 512);
        Mapping slowWay = disks.map(4, "linear " + medium + " 0");
        Mapping device = disks.map(4, "linear " + slowWay.path() + " 0");
        api.export(NQN, Backend.device(device.path()));
        Controller controller = host.connect(wire.connect(NQN).with("--ctrl-loss-tmo=0"));
        String disk = controller.disk(1);
        String namespace = "/subsystems/" + NQN + "/namespaces/1";

        slowWay.suspend();
        guest.start(WRITE, "old", disk, 0);
        awaitWriteIn(device);
        service.kill();
        service.start();

        assertThat(api.get(namespace).at("/status/reason").asText()).contains("is in use");
        slowWay.resume();
        Wait.until(
                "the namespace is served",
                () -> api.get(namespace).at("/status/state").asText().equals("available"));
        assertThat(block(medium, 0)).isEqualTo("old");
    }

    @Test
    @Tag("long")
    void aSharedBackendIsNotOpenedAgainUntilItsLastWriteHasEnded() {
        String medium = disks.memoryDevice(4, 512);
        Mapping slowWay = disks.map(4, "linear " + medium + " 0");
        Mapping device = disks.map(4, "linear " + slowWay.path() + " 0");
        String namespace = "/subsystems/" + NQN + "/namespaces/1";
        Map<String, Object> shared = Map.of("backend", Backend.device(device.path()), "shared", true);
        api.export(NQN);
        api.put(namespace, shared);
        String disk = connect().disk(1);

        slowWay.suspend();
        guest.start(WRITE, "old", disk, 0);
        awaitWriteIn(device);
        assertThat(api.send("DELETE", namespace, "").status()).isEqualTo(503);

        assertThat(api.send("PUT", namespace, shared).body()).contains("has not answered");
        slowWay.resume();
        Wait.until("it can be opened", () -> api.send("PUT", namespace, shared).status() < 300);
        assertThat(block(medium, 0)).isEqualTo("old");
    }

    private void awaitWriteIn(Mapping device) {
        Wait.until(
                "the write is in the disk",
                () -> !guest.run("cat %s/inflight", device.sysfs()).endsWith(" 0"));
    }

    private Controller connect() {
        return host.connect(wire.connect(NQN)
                .with("--reconnect-delay=1", "--ctrl-loss-tmo=-1", "--keep-alive-tmo=" + KEEP_ALIVE_SECONDS));
    }

    private int writesInFlight(Controller controller) {
        return Integer.parseInt(
                guest.run("awk '{sum += $2} END {print sum}' /sys/class/nvme/%s/nvme*n*/inflight", controller.name()));
    }

    private String block(String device, int number) {
        return guest.run("dd if=%s bs=4096 skip=%s count=1 iflag=direct | tr -d '\\0'", device, number);
    }
}
