package io.nvmeof.csi;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.nvmeof.csi.v1.AttachRequest;
import io.nvmeof.csi.v1.CapacityRange;
import io.nvmeof.csi.v1.ContentSource;
import io.nvmeof.csi.v1.ControllerGrpc;
import io.nvmeof.csi.v1.CreateSnapshotRequest;
import io.nvmeof.csi.v1.CreateVolumeRequest;
import io.nvmeof.csi.v1.DetachRequest;
import io.nvmeof.csi.v1.ExpandRequest;
import io.nvmeof.csi.v1.IdentityGrpc;
import io.nvmeof.csi.v1.NodeGrpc;
import io.nvmeof.csi.v1.Nothing;
import io.nvmeof.csi.v1.Snapshot;
import io.nvmeof.csi.v1.Volume;
import io.nvmeof.csi.v1.VolumeCapability;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;

/** A client of the packaged driver, through a TCP port that leads to its socket. */
final class Driver implements AutoCloseable {
    static final long MIB = 1 << 20;
    static final VolumeCapability EXT4 = mounted("ext4", VolumeCapability.Mode.SINGLE_NODE_WRITER);
    static final VolumeCapability BLOCK = block(VolumeCapability.Mode.SINGLE_NODE_WRITER);

    /** The command that runs it. */
    static final List<String> COMMAND = List.of(
            Jvm.tool("java"),
            "@csi/src/main/jvm.options",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "-jar",
            "csi/target/quarkus-app/quarkus-run.jar");

    final ControllerGrpc.ControllerBlockingStub controller;
    final NodeGrpc.NodeBlockingStub node;
    private final ManagedChannel channel;

    Driver(int port) {
        channel = ManagedChannelBuilder.forAddress("127.0.0.1", port)
                .proxyDetector(_ -> null)
                .usePlaintext()
                .build();
        controller = ControllerGrpc.newBlockingStub(channel);
        node = NodeGrpc.newBlockingStub(channel);
    }

    void awaitReady() {
        Wait.until("the driver answers")
                .atMost(Wait.DEADLINE.multipliedBy(3))
                .ignoreExceptionsInstanceOf(StatusRuntimeException.class)
                .until(() -> {
                    channel.resetConnectBackoff();
                    return IdentityGrpc.newBlockingStub(channel)
                            .getPluginInfo(Nothing.getDefaultInstance())
                            .getName()
                            .equals("csi.nvmeof.io");
                });
    }

    static VolumeCapability mounted(String type, VolumeCapability.Mode mode) {
        return VolumeCapability.newBuilder()
                .setMount(VolumeCapability.Mount.newBuilder().setFsType(type))
                .setAccessMode(VolumeCapability.Access.newBuilder().setMode(mode))
                .build();
    }

    static VolumeCapability block(VolumeCapability.Mode mode) {
        return mounted("", mode).toBuilder()
                .setBlock(Nothing.getDefaultInstance())
                .build();
    }

    static CreateVolumeRequest.Builder claim(String name, long bytes, String transports) {
        return CreateVolumeRequest.newBuilder()
                .setName(name)
                .setCapacityRange(atLeast(bytes))
                .addVolumeCapabilities(EXT4)
                .putParameters("transports", transports);
    }

    static CapacityRange atLeast(long bytes) {
        return CapacityRange.newBuilder().setRequiredBytes(bytes).build();
    }

    static ContentSource.Reference reference(String id) {
        return ContentSource.Reference.newBuilder().setId(id).build();
    }

    static void assertRefused(Runnable call, Status.Code code, String words) {
        assertThatThrownBy(call::run)
                .isInstanceOf(StatusRuntimeException.class)
                .hasMessageStartingWith(code.name())
                .hasMessageContaining(words);
    }

    Volume create(CreateVolumeRequest.Builder request) {
        return controller.createVolume(request.build()).getVolume();
    }

    Snapshot snapshot(String name, Volume source) {
        return controller
                .createSnapshot(CreateSnapshotRequest.newBuilder()
                        .setName(name)
                        .setSourceVolumeId(source.getVolumeId())
                        .build())
                .getSnapshot();
    }

    Map<String, String> attach(Volume volume, String nodeId, VolumeCapability use) {
        return controller
                .controllerPublishVolume(AttachRequest.newBuilder()
                        .setVolumeId(volume.getVolumeId())
                        .setNodeId(nodeId)
                        .setVolumeCapability(use)
                        .putAllVolumeContext(volume.getVolumeContextMap())
                        .build())
                .getPublishContextMap();
    }

    void detach(Volume volume, String nodeId) {
        var _ = controller.controllerUnpublishVolume(DetachRequest.newBuilder()
                .setVolumeId(volume.getVolumeId())
                .setNodeId(nodeId)
                .build());
    }

    long expand(Volume volume, long bytes) {
        return controller
                .controllerExpandVolume(ExpandRequest.newBuilder()
                        .setVolumeId(volume.getVolumeId())
                        .setCapacityRange(atLeast(bytes))
                        .build())
                .getCapacityBytes();
    }

    void delete(Volume volume) {
        var _ = controller.deleteVolume(reference(volume.getVolumeId()));
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
