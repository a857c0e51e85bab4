package io.nvmeof.csi;

import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.INTERNAL;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.Driver.BLOCK;
import static io.nvmeof.csi.Driver.EXT4;
import static io.nvmeof.csi.Driver.MIB;
import static io.nvmeof.csi.Driver.assertRefused;
import static io.nvmeof.csi.Driver.atLeast;
import static io.nvmeof.csi.Driver.claim;
import static io.nvmeof.csi.Driver.reference;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.csi.api.HostKeys;
import io.nvmeof.csi.api.NodeId;
import io.nvmeof.csi.v1.ContentSource;
import io.nvmeof.csi.v1.NodeExpandRequest;
import io.nvmeof.csi.v1.Nothing;
import io.nvmeof.csi.v1.PublishRequest;
import io.nvmeof.csi.v1.Snapshot;
import io.nvmeof.csi.v1.StageRequest;
import io.nvmeof.csi.v1.Volume;
import io.nvmeof.csi.v1.VolumeAtPath;
import io.nvmeof.csi.v1.VolumeCapability;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Lab;
import io.nvmeof.lab.Link;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The node's calls in the guest, with the Linux host and a real target. The controller runs outside. */
class NodeIT extends GuestTest {
    private static final String OTHER_NODE =
            NodeId.of("other", HostKeys.newSecret()).toString();

    private LocalController process;
    private Driver controller;
    private Driver driver;
    private String nodeId;
    private Link link;

    /** The two start side by side. */
    @Override
    protected void startService() {
        guest.start("""
                mkdir -p /run/lab/csi
                socat TCP-LISTEN:%s,fork,reuseaddr UNIX-CONNECT:/run/lab/csi/csi.sock &
                NVMEOF_CSI_SOCKET=/run/lab/csi/csi.sock NVMEOF_CSI_STATE_DIR=/run/lab/csi NVMEOF_CSI_NODE_NAME=guest NVMEOF_CSI_ZONE=default exec %s
                """, Lab.SPARE_PORT, Driver.COMMAND);
        super.startService();
    }

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        link = fabrics.softRoce();
        api.listen("rdma", "0.0.0.0", Connect.PORT);
        api.listenOnTcp("tcp", link.address(), Connect.TCP_PORT);
        process = new LocalController(folder, service.token(), Map.of("target", api.address()));
        controller = process.driver;
        driver = new Driver(lab.sparePort().getPort());
        driver.awaitReady();
        nodeId = driver.node.nodeGetInfo(Nothing.getDefaultInstance()).getNodeId();
    }

    @AfterAll
    void stop() {
        driver.close();
        process.close();
    }

    @AfterEach
    void nothingIsLeft() {
        assertThat(host.controllers()).isEmpty();
        assertThat(api.get("/volumes")).isEmpty();
        assertThat(guest.run("ls /run/lab/csi; grep -c /run/lab/pods /proc/mounts || true")
                        .lines())
                .containsExactly("csi.sock", "node-secret", "0");
    }

    /** A volume as a pod on this node has it. */
    private final class Held {
        final Volume volume;
        final VolumeCapability use;
        final Map<String, String> context;
        final String staged;
        final String path;

        Held(Volume volume, VolumeCapability use) {
            this.volume = volume;
            this.use = use;
            context = controller.attach(volume, nodeId, use);
            staged = "/run/lab/pods/" + volume.getVolumeId() + "/staged here";
            path = "/run/lab/pods/" + volume.getVolumeId() + "/pod";
        }

        void stage() {
            var _ = driver.node.nodeStageVolume(StageRequest.newBuilder()
                    .setVolumeId(volume.getVolumeId())
                    .putAllPublishContext(context)
                    .setStagingTargetPath(staged)
                    .setVolumeCapability(use)
                    .build());
        }

        void publish() {
            var _ = driver.node.nodePublishVolume(PublishRequest.newBuilder()
                    .setVolumeId(volume.getVolumeId())
                    .putAllPublishContext(context)
                    .setStagingTargetPath(staged)
                    .setTargetPath(path)
                    .setVolumeCapability(use)
                    .build());
        }

        Held mount() {
            stage();
            publish();
            return this;
        }

        long bytes() {
            return driver.node.nodeGetVolumeStats(at(path)).getUsage(0).getTotal();
        }

        void grow(long bytes) {
            controller.expand(volume, bytes);
            assertThat(driver.node
                            .nodeExpandVolume(NodeExpandRequest.newBuilder()
                                    .setVolumeId(volume.getVolumeId())
                                    .setVolumePath(path)
                                    .setCapacityRange(atLeast(bytes))
                                    .build())
                            .getCapacityBytes())
                    .isEqualTo(bytes);
        }

        void release() {
            var _ = driver.node.nodeUnpublishVolume(at(path));
            var _ = driver.node.nodeUnstageVolume(at(staged));
            controller.detach(volume, nodeId);
        }

        private VolumeAtPath at(String where) {
            return VolumeAtPath.newBuilder()
                    .setVolumeId(volume.getVolumeId())
                    .setPath(where)
                    .build();
        }
    }

    @ParameterizedTest
    @CsvSource({"ext4, rdma, 32", "xfs, tcp, 300"})
    void aFileSystemIsMadeGrownAndRestoredLarger(String type, String transport, long size) {
        VolumeCapability use = Driver.mounted(type, VolumeCapability.Mode.SINGLE_NODE_WRITER);
        Held first = new Held(controller.create(claim("first", size * MIB, transport)), use);
        assertRefused(first::publish, FAILED_PRECONDITION, "not staged");
        first.mount().mount();
        guest.run("seq 9999 >%1$s/data; sync %1$s/data", first.path);
        long before = first.bytes();

        first.grow(2 * size * MIB);

        assertThat(first.bytes()).isGreaterThan(before + size * MIB / 2);
        assertThat(host.controllers()).singleElement().satisfies(path -> {
            assertThat(path.attribute("transport")).isEqualTo(transport);
            assertThat(path.attribute("ctrl_loss_tmo")).isEqualTo("off");
        });
        assertThat(api.get("/subsystems").findValuesAsText("authRequired")).containsExactly("true");
        assertThat(guest.attempt("cat /sys/class/nvme/*/dhchap_*secret").text().lines())
                .hasSize(2)
                .allMatch(line -> line.endsWith("Permission denied"));
        Snapshot snapshot = controller.snapshot("s", first.volume);
        Held second = new Held(
                        controller.create(claim("second", 3 * size * MIB, transport)
                                .setVolumeContentSource(
                                        ContentSource.newBuilder().setSnapshot(reference(snapshot.getSnapshotId())))),
                        use)
                .mount();
        guest.run("seq 9999 | cmp - %s/data", second.path);
        assertThat(second.bytes()).isGreaterThan(first.bytes() + size * MIB / 2);
        for (Held held : List.of(first, second)) {
            held.release();
            held.release();
            controller.delete(held.volume);
        }
        var _ = controller.controller.deleteSnapshot(reference(snapshot.getSnapshotId()));
    }

    @Test
    void aDiskWithDataAnywhereOrWithAFailingProbeIsNotFormatted() {
        Volume volume = controller.create(claim("raw", 8 * MIB, "rdma"));
        Held raw = new Held(volume, BLOCK).mount();
        raw.grow(16 * MIB);
        guest.run("head -c 64k /dev/urandom | dd of=%s bs=1M seek=7 conv=fsync,notrunc status=none", raw.path);
        assertThat(raw.bytes()).isEqualTo(16 * MIB);
        raw.release();

        Held written = new Held(volume, EXT4);
        assertRefused(written::stage, FAILED_PRECONDITION, "has data but no file system");
        assertThat(host.controllers()).isEmpty();
        written.release();
        controller.delete(volume);

        Held unreadable = new Held(controller.create(claim("unreadable", 8 * MIB, "rdma")), EXT4);
        var _ = driver.node.nodeStageVolume(StageRequest.newBuilder()
                .setVolumeId(unreadable.volume.getVolumeId())
                .putAllPublishContext(unreadable.context)
                .setStagingTargetPath(unreadable.staged)
                .setVolumeCapability(BLOCK)
                .build());
        // blkid says the same of a disk that it cannot read as of a blank one.
        String disk = host.controllers().getFirst().disk(1);
        guest.run("mv %1$s %1$s.real; mknod %1$s b 259 1048575", disk);
        assertRefused(unreadable::stage, INTERNAL, "No such device");
        guest.run("mv %1$s.real %1$s", disk);
        assertThat(api.get("/volumes/csi-v-unreadable")
                        .at("/status/allocatedBytes")
                        .asLong())
                .isZero();
        unreadable.release();
        controller.delete(unreadable.volume);
    }

    @Test
    void aFormatIsMadeAgainOnlyIfItWasCutShort() {
        Held held = new Held(controller.create(claim("half", 8 * MIB, "rdma")), EXT4);
        guest.run(
                "printf '#!/bin/sh\\nfor disk; do :; done; echo half >$disk; sync $disk; exit 9\\n' >/run/lab/mkfs; chmod +x /run/lab/mkfs; mount --bind /run/lab/mkfs /usr/sbin/mkfs.ext4");
        assertRefused(held::stage, INTERNAL, "status 9");
        guest.run("umount /usr/sbin/mkfs.ext4");

        held.stage();

        // As after a restart of the node, with the start of the disk lost meanwhile.
        guest.run(
                "umount %s; dd if=/dev/zero of=%s bs=1M count=8 conv=fsync status=none",
                held.staged, host.controllers().getFirst().disk(1));
        assertRefused(held::stage, FAILED_PRECONDITION, "has data but no file system");
        held.release();
        controller.delete(held.volume);
    }

    @Test
    void aNodeThatWasCutOffCannotWriteOnceItsVolumeHasMoved() {
        Held held = new Held(controller.create(claim("moving", 8 * MIB, "tcp")), BLOCK).mount();
        guest.run("echo before | dd of=%s conv=fsync,notrunc status=none", held.path);
        Controller path = host.controllers().getFirst();
        guest.run("ip address delete %s/24 dev %s", link.address(), link.netdev());
        Job late = guest.start("echo LATE | dd of=%s bs=4k oflag=direct conv=sync,notrunc", held.path);
        path.awaitState("connecting");

        controller.detach(held.volume, nodeId);
        controller.attach(held.volume, OTHER_NODE, BLOCK);
        assertThat(late.isRunning()).isTrue();
        guest.run("ip address add %s/24 dev %s", link.address(), link.netdev());

        assertThat(late.await().err()).contains("Input/output error");
        assertThat(api.send("GET", "/volumes/csi-v-moving/data", "", Map.of("Range", "bytes=0-5"))
                        .body())
                .isEqualTo("before");
        assertRefused(held::stage, UNAVAILABLE, "cannot connect");
        held.release();
        controller.detach(held.volume, OTHER_NODE);
        controller.delete(held.volume);
    }

    @Test
    void everyPathOfTheFirstTransportThatWorksIsConnected() {
        api.put("/listeners/rdma", Map.of("address", "203.0.113.99"));
        api.listenOnTcp("second", link.address(), Connect.TCP_PORT + 1);

        Held held = new Held(controller.create(claim("paths", 8 * MIB, "rdma, tcp")), BLOCK).mount();

        assertThat(host.controllers())
                .extracting(path -> path.attribute("transport"))
                .containsExactly("tcp", "tcp");
        held.release();
        controller.delete(held.volume);
        api.delete("/listeners/second");
        api.listen("rdma", "0.0.0.0", Connect.PORT);
    }
}
