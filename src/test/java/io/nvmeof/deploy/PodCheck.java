package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Provider;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.ServiceLog;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * The life of {@code deploy/example} on one node, from the JVM image. The target's end of a Soft-RoCE wire stands for
 * the virtual function, and the host's end for another pod's. One host stays connected throughout.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PodCheck extends OwnServiceTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:" + Pod.NODE;
    private static final String HOST_NQN = "nqn.2026-01.com.example:host-1";

    private Site site;
    private String nodeRoot;
    private Link spare;
    private Wire wire;
    private Pod pod;
    private Controller controller;
    private String checksum;

    @BeforeAll
    void deploy(@TempDir Path folder) {
        site = new Site(folder, service.token()).withTarget(Pod.QUICK_START);
        String disk = disks.memoryDevice(512, 512);
        guest.run("mkfs.ext4 -q %s", disk);
        nodeRoot = disks.mount(disk);
        spare = fabrics.add(Provider.SOFT_ROCE, "spare0", "d1", "203.0.113.1");
        wire = fabrics.wire();
        // The second address keeps the wire's routes while the first is away.
        guest.run("""
                ip link property add dev %1$s altname net1
                ip address add 192.0.2.99/32 dev %1$s scope link
                """, wire.target().netdev());

        startPod();
        controller = host.connect(connect().as(HOST_NQN).with("--reconnect-delay=2", "--ctrl-loss-tmo=-1"));
    }

    @AfterAll
    void removePod() {
        if (pod != null) {
            pod.close();
        }
    }

    @Test
    @Order(1)
    void runsWithOneCapabilityAFilterAndAReadOnlyRoot() {
        assertThat(pod.exec("cat", "/proc/1/status").orThrow().out())
                .contains("Name:\tjava", "CapEff:\t0000000000004000", "CapBnd:\t0000000000004000")
                .contains("NoNewPrivs:\t1", "Seccomp:\t2");
        assertThat(pod.exec("touch", "/file").text()).contains("Read-only file system");
        assertThat(pod.probe("livenessProbe").status()).isEqualTo(200);
        assertThat(pod.probe("readinessProbe").status()).isEqualTo(200);
        assertThat(guest.run("ss -Hltn")).doesNotContain("*:8080", "*:9000", "0.0.0.0:8080", "0.0.0.0:9000");
    }

    @Test
    @Order(2)
    void saysThatStorageRunsOnThreadsAndIgnoresOtherPodsDevices() {
        assertThat(ServiceLog.withoutSlowThreads(pod.log("target"))
                        .lines()
                        .filter(line -> !line.contains("starts with no stored state"))
                        .filter(line -> line.matches(".* (WARN|ERROR) .*|WARNING.*")))
                .singleElement()
                .asString()
                .contains("io_uring is not available", "thread pool");
        assertThat(service.metrics().samples("nvmeof_storage_io_uring")).containsExactly("nvmeof_storage_io_uring 0.0");

        assertThat(pod.exec("ls", "/sys/class/infiniband").out())
                .contains(spare.device(), wire.host().device());
        JsonNode devices = pod.exec("nvmeof-api", "/devices").orThrow().json();
        assertThat(devices.findValuesAsText("name"))
                .containsExactly(wire.target().device());
    }

    @Test
    @Order(3)
    void theListedHostVerifiesDataOnTheSharedAndTheNodesOwnDisk() {
        assertThat(host.discover(wire.connect(Connect.DISCOVERY_NQN).as(HOST_NQN)))
                .anyMatch(entry -> entry.path("subnqn").asText().equals(NQN));
        assertThat(host.tryConnect(connect()).succeeded()).isFalse();
        assertThat(fio.verify(controller.disk(1), "--size=2m", "--bs=16k", "--iodepth=8")
                        .bytesRead())
                .isEqualTo(2 << 20);

        guest.run("mkfs.ext4 -q -E nodiscard,lazy_journal_init=1 %s 16m", controller.disk(2));
        checksum = guest.run(
                "head -c 1M /dev/urandom | tee %1$s/file | sha256sum; umount %1$s", disks.mount(controller.disk(2)));
    }

    @Test
    @Order(4)
    void aChangedConfigMapTakesEffectAndABadOneChangesNothing() {
        String good = TextFiles.read(Path.of("deploy/example/node-worker-1.yaml")) + """
                      - nsid: 3
                        backend: {type: memory, size: "${SCRATCH_SIZE:-2MiB}"}
                """;
        pod.updateConfigMap(
                site.withFile("node-worker-1.yaml", good.replace(":-2MiB", "")).render());
        Wait.until(
                "the file is refused",
                () -> pod.probe("readinessProbe").orThrow().body().contains("SCRATCH_SIZE"));
        assertThat(controller.disks()).containsOnlyKeys(1, 2);

        pod.updateConfigMap(site.withFile("node-worker-1.yaml", good).render());
        assertThat(guest.run("blockdev --getsize64 %s", controller.disk(3))).isEqualTo(String.valueOf(2 << 20));
    }

    @Test
    @Order(5)
    void aHostRidesOutAnUpgradeWithNoError() {
        String disk = controller.disk(1);
        try (Fio.Run load = fio.startVerifying(disk, "--size=4m", "--rate_iops=20")) {
            stopPodCleanly();
            controller.awaitState("connecting");

            startPod();
            controller.awaitState("live");
            fio.awaitProgress(disk);
            assertThat(load.stop().bytesWritten()).isPositive();
        }
    }

    @Test
    @Order(6)
    void aDeviceThatReturnsOutsideThePodFailsReadinessUntilThePodIsReplaced() {
        // It comes back under the spare's number, for which the pod has no node.
        spare.remove();
        wire.target().removeDevice();
        wire.target().addDevice();

        Wait.until("readiness says why").untilAsserted(() -> {
            assertThat(pod.probe("readinessProbe").status()).isEqualTo(503);
            assertThat(pod.probe("readinessProbe").body()).contains("only a new pod gets the device");
        });
        assertThat(pod.probe("livenessProbe").status()).isEqualTo(200);
        Wait.until("the pod asks to be deleted", () -> pod.log("replace-pod").contains("Deleting pod"));

        stopPodCleanly();
        startPod();
        controller.awaitState("live");
        assertThat(guest.run("sha256sum <%1$s/file; umount %1$s", disks.mount(controller.disk(2))))
                .isEqualTo(checksum);
        controller.disconnect();
    }

    private Connect connect() {
        return wire.connect(NQN);
    }

    /** A virtual function enters each pod with no address. */
    private void startPod() {
        guest.run("ip -4 address flush dev net1 scope global");
        pod = new Pod(lab, site.render(), nodeRoot).withDevice(wire.target().device());
        pod.start();
    }

    private void stopPodCleanly() {
        Result end = pod.stop();
        assertThat(end.status()).as(end::text).isEqualTo(143);
        assertThat(end.text()).contains("stopped in").doesNotContain("Stopping, although", "ERROR");
    }
}
