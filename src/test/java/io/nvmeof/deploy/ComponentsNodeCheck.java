package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code deploy/example} and its components under a real kubelet. */
class ComponentsNodeCheck extends NodeTest {
    @BeforeAll
    void prepareNode() {
        node.offerImageAs(Operator.IMAGE + ":" + Release.VERSION);
        cluster.kubectl("label", "node", Node.NAME, "nvmeof.io/target=true").orThrow();
    }

    @AfterEach
    void removePod() {
        cluster.kubectl("delete", "daemonset", TARGET, "-n", TARGET).orThrow();
        Node.await("the pod is gone").until(() -> node.pods(TARGET, TARGET).isEmpty());
        guest.run("rm -rf /var/lib/nvmeof-target");
    }

    /** One pod shows several things, since a start is dear. */
    @Test
    void aPodThatStartsBeforeMultusIsReplacedAndASmallOneNamesTheCapabilityThatItLacks(@TempDir Path folder) {
        node.removeMultus();
        apply(new Site(folder, "0123456789abcdef")
                .withComponents(List.of("replace-pod", "io-uring"))
                .withTarget("securityContext: {capabilities: {add: []}}")
                .withTarget("resources: {limits: {memory: 240Mi}, requests: {memory: 240Mi}}"));
        Pod early = awaitTarget(pod -> pod.status("address").toString().contains("the pod has no interface net1"));
        node.addMultus();

        Pod pod = awaitTarget(next -> next.status("target").path("started").asBoolean());
        assertThat(pod.replaces(early)).isTrue();
        assertThat(management(pod, "metrics")).contains("nvmeof_storage_io_uring 1.0");
        Node.await("readiness names the fix")
                .untilAsserted(
                        () -> assertThat(management(pod, "health/ready")).contains("DOWN", "memlock", "IPC_LOCK"));
        assertThat(pod.log("target")).contains("IPC_LOCK").containsPattern("1 reactors, (5\\d|60) MiB of buffers");
    }

    @Test
    void aSoftRoceTrialExportsARawBlockDeviceByItsStableName(@TempDir Path folder) {
        String device = lab.disks().memoryDevice(16, 4096);
        guest.run("mkdir -p /dev/disk/by-id; ln -sfr %s /dev/disk/by-id/trial", device);
        apply(new Site(folder, "0123456789abcdef")
                .withComponents(List.of("soft-roce", "raw-block"))
                .withFile("node-worker-1.yaml", """
                        subsystems:
                          - nqn: nqn.2026-01.io.nvmeof:raw
                            allowAnyHost: true
                            namespaces: [{nsid: 1, backend: {type: device, path: /host/dev/disk/by-id/trial}}]
                        """));
        awaitTarget(Pod::isReady);

        try (Controller controller = lab.host()
                .connect(Connect.to(Node.ADDRESS, "nqn.2026-01.io.nvmeof:raw").patient())) {
            String disk = controller.disk(1);
            assertThat(lab.fio().verify(disk, "--size=1m", "--bs=64k").bytesRead())
                    .isEqualTo(1 << 20);
            guest.run("cmp --bytes=1M %s %s", disk, device);
        }
    }

    private void apply(Site site) {
        cluster.apply("--kustomize", site.withTarget(QUICK_START).save()).orThrow();
    }
}
