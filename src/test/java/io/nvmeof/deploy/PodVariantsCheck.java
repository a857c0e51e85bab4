package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Metrics;
import io.nvmeof.lab.Wait;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The JVM image with the components, and with less than the manifests ask for. */
class PodVariantsCheck extends OwnServiceTest {
    @AfterEach
    void clear() {
        lab.reset();
    }

    /** One pod shows several things, since a start is dear. */
    @Test
    void aSmallPodSizesItselfUsesIoUringIfAllowedAndNamesTheCapabilityThatItLacks(@TempDir Path folder) {
        Link link = fabrics.softRoce();
        Manifests manifests = new Site(folder, service.token())
                .withComponents(List.of("host-network", "io-uring"))
                .withTarget(Pod.QUICK_START)
                .withTarget("securityContext: {capabilities: {add: []}}")
                .withTarget("resources: {limits: {cpu: 1, memory: 240Mi}}")
                .render();

        try (Pod pod = new Pod(lab, manifests, Disks.VOLUMES).withDevice(link.device())) {
            pod.start();

            Metrics metrics = service.metrics();
            assertThat(metrics.sum("system_cpu_count")).isEqualTo(1);
            assertThat(metrics.samples("nvmeof_buffer_pool_capacity_bytes")).hasSize(1);
            assertThat(metrics.sum("nvmeof_buffer_pool_capacity_bytes")).isBetween(50.0 * (1 << 20), 60.0 * (1 << 20));
            assertThat(metrics.sum("nvmeof_storage_io_uring")).isEqualTo(1);

            Wait.until("readiness names the fix")
                    .untilAsserted(() -> assertThat(pod.probe("readinessProbe").body())
                            .contains("memlock limit is 8192 KiB", "IPC_LOCK"));
            assertThat(pod.probe("readinessProbe").status()).isEqualTo(503);
            Wait.until("the log names the fix", () -> pod.log("target").contains("IPC_LOCK"));
        }
    }

    @Test
    void aSoftRoceTrialExportsARawBlockDeviceByItsStableName(@TempDir Path folder) {
        Link link = fabrics.softRoce();
        link.removeDevice();
        String device = disks.memoryDevice(16, 4096);
        guest.run("mkdir -p /dev/disk/by-id; ln -sfr %s /dev/disk/by-id/trial", device);
        Manifests manifests = new Site(folder, service.token())
                .withComponents(List.of("soft-roce", "raw-block"))
                .withTarget(Pod.QUICK_START)
                .render();

        try (Pod pod = new Pod(lab, manifests, Disks.VOLUMES).onNodeAt(link.address())) {
            pod.start();
            api.export("raw", Backend.device("/host/dev/disk/by-id/trial"));

            try (Controller controller = host.connect(link.address(), "raw")) {
                String disk = controller.disk(1);
                assertThat(fio.verify(disk, "--size=1m", "--bs=64k").bytesRead())
                        .isEqualTo(1 << 20);
                guest.run("cmp --bytes=1M %s %s", disk, device);
            }
            assertThat(pod.stop().status()).isEqualTo(143);
        }
    }
}
