package io.nvmeof.csi.node;

import static io.grpc.Status.Code.ALREADY_EXISTS;
import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.grpc.Status.Code.NOT_FOUND;
import static io.nvmeof.csi.api.Calls.refuse;
import static io.nvmeof.csi.api.Calls.required;
import static java.util.Objects.requireNonNull;

import io.grpc.stub.StreamObserver;
import io.nvmeof.csi.api.Calls;
import io.nvmeof.csi.api.Kubernetes;
import io.nvmeof.csi.api.Publication;
import io.nvmeof.csi.api.Settings;
import io.nvmeof.csi.api.Use;
import io.nvmeof.csi.api.VolumeId;
import io.nvmeof.csi.api.Zones;
import io.nvmeof.csi.v1.CallCapabilities;
import io.nvmeof.csi.v1.NodeExpandReply;
import io.nvmeof.csi.v1.NodeExpandRequest;
import io.nvmeof.csi.v1.NodeGrpc;
import io.nvmeof.csi.v1.NodeInfo;
import io.nvmeof.csi.v1.Nothing;
import io.nvmeof.csi.v1.PublishRequest;
import io.nvmeof.csi.v1.StageRequest;
import io.nvmeof.csi.v1.Statistics;
import io.nvmeof.csi.v1.VolumeAtPath;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/** The node's calls. Each looks at what the kernel has, does what is missing, and so can be repeated. */
@GrpcService
@Blocking
public class NodeService extends NodeGrpc.NodeImplBase {
    private static final int STAGE = 1;
    private static final int STATISTICS = 2;
    private static final int EXPAND = 3;
    private static final int ONE_POD_ONLY = 5;

    private final Settings settings;
    private final Kubernetes kubernetes;
    private final NodeState state;
    private final Connections connections;
    private final Calls calls = new Calls();

    NodeService(Settings settings, Kubernetes kubernetes, NodeState state, Connections connections) {
        this.settings = settings;
        this.kubernetes = kubernetes;
        this.state = state;
        this.connections = connections;
    }

    @Override
    public void nodeGetCapabilities(Nothing request, StreamObserver<CallCapabilities> caller) {
        Calls.reply(caller, () -> Calls.offering(STAGE, STATISTICS, EXPAND, ONE_POD_ONLY));
    }

    @Override
    public void nodeGetInfo(Nothing request, StreamObserver<NodeInfo> caller) {
        Calls.reply(
                caller,
                () -> NodeInfo.newBuilder()
                        .setNodeId(state.id().toString())
                        .setAccessibleTopology(
                                Zones.topologyOf(settings.zone().orElseGet(() -> kubernetes.zoneOf(state.nodeName()))))
                        .build());
    }

    private static Path path(String field, String text) {
        Path path = Path.of(required(field, text));
        if (!path.isAbsolute() || path.getParent() == null) {
            throw refuse(INVALID_ARGUMENT, field + " must be an absolute path");
        }
        return path;
    }

    @Override
    public void nodeStageVolume(StageRequest request, StreamObserver<Nothing> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            Path folder = path("staging_target_path", request.getStagingTargetPath());
            Use use = Use.of(request.getVolumeCapability());
            VolumeId id = VolumeId.of(request.getVolumeId(), false);
            Publication publication = Publication.of(request.getPublishContextMap());
            boolean isFirstCall =
                    Sysfs.controllersOf(id).isEmpty() && Mounts.at(folder).isEmpty();
            try {
                Sysfs.Disk disk = connections.connect(id, publication);
                if (use.fileSystem() != null) {
                    stageFileSystem(disk, folder, use.fileSystem(), use, state.formatOf(id, publication));
                }
            } catch (IOException | RuntimeException e) {
                // The kubelet does not unstage what has failed to stage.
                if (isFirstCall) {
                    Mounts.unmount(folder);
                    connections.disconnect(id);
                }
                throw e;
            }
            return Nothing.getDefaultInstance();
        });
    }

    private void stageFileSystem(Sysfs.Disk disk, Path folder, String type, Use use, Format format) throws IOException {
        Optional<Mounts.Mount> present = Mounts.at(folder);
        if (present.isEmpty()) {
            FileSystems.mount(disk, folder, type, use, format);
        } else if (!present.get().device().equals(disk.number())
                || !present.get().type().equals(type)) {
            throw refuse(
                    ALREADY_EXISTS,
                    "another disk, or this one as it was before the node was fenced, is mounted at " + folder);
        }
        // A clone may be larger than its source.
        if (!Mounts.at(folder).orElseThrow().readOnly()) {
            FileSystems.grow(disk, folder, type);
        }
    }

    @Override
    public void nodeUnstageVolume(VolumeAtPath request, StreamObserver<Nothing> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            Mounts.unmount(path("staging_target_path", request.getPath()));
            Optional<VolumeId> id = VolumeId.parse(request.getVolumeId(), false);
            if (id.isPresent()) {
                connections.disconnect(id.get());
                state.forgetFormats(id.get());
            }
            return Nothing.getDefaultInstance();
        });
    }

    @Override
    public void nodePublishVolume(PublishRequest request, StreamObserver<Nothing> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            Path target = path("target_path", request.getTargetPath());
            Use use = Use.of(request.getVolumeCapability());
            Path staged = path("staging_target_path", request.getStagingTargetPath());
            VolumeId id = VolumeId.of(request.getVolumeId(), false);
            boolean readOnly = request.getReadonly() || use.readOnly();
            Optional<Mounts.Mount> present = Mounts.at(target);
            if (present.isPresent()
                    && (Mounts.diskAt(id, target).isEmpty()
                            || (readOnly && !present.get().readOnly()))) {
                throw refuse(ALREADY_EXISTS, "something else is mounted at " + target);
            } else if (present.isEmpty()) {
                Path source = use.fileSystem() == null
                        ? deviceFor(id, Publication.of(request.getPublishContextMap()), target)
                        : folderFor(id, staged, target);
                Tools.run("mount", "--bind", "-o", readOnly ? "ro" : "rw", source, target);
            }
            return Nothing.getDefaultInstance();
        });
    }

    private static Path deviceFor(VolumeId id, Publication publication, Path target) throws IOException {
        if (Sysfs.controllersOf(id).isEmpty()) {
            throw refuse(FAILED_PRECONDITION, id + " is not staged");
        }
        Path device = Connections.await(id, publication.uuid(), 1).device();
        Files.createDirectories(requireNonNull(target.getParent()));
        if (Files.notExists(target)) {
            Files.createFile(target);
        }
        return device;
    }

    /** A bare staging folder would take the pod's data on the node's own disk. */
    private static Path folderFor(VolumeId id, Path staged, Path target) throws IOException {
        if (Mounts.diskAt(id, staged).isEmpty()) {
            throw refuse(FAILED_PRECONDITION, id + " is not staged at " + staged);
        }
        Files.createDirectories(target);
        return staged;
    }

    @Override
    public void nodeUnpublishVolume(VolumeAtPath request, StreamObserver<Nothing> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            Path target = path("target_path", request.getPath());
            Mounts.unmount(target);
            Files.deleteIfExists(target);
            return Nothing.getDefaultInstance();
        });
    }

    private static Sysfs.Disk diskAt(String volumeId, String path) throws IOException {
        required("volume_id", volumeId);
        Path at = Path.of(required("volume_path", path)).toAbsolutePath();
        return Mounts.diskAt(VolumeId.of(volumeId, false), at)
                .orElseThrow(() -> refuse(NOT_FOUND, volumeId + " is not at " + path));
    }

    @Override
    public void nodeGetVolumeStats(VolumeAtPath request, StreamObserver<Statistics> caller) {
        Calls.reply(caller, () -> {
            Sysfs.Disk disk = diskAt(request.getVolumeId(), request.getPath());
            Path path = Path.of(request.getPath());
            return Mounts.isDeviceNode(path)
                    ? Statistics.newBuilder()
                            .addUsage(Statistics.Usage.newBuilder()
                                    .setUnit(Statistics.Unit.BYTES)
                                    .setTotal(disk.bytes()))
                            .build()
                    : FileSystems.statistics(path);
        });
    }

    @Override
    public void nodeExpandVolume(NodeExpandRequest request, StreamObserver<NodeExpandReply> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            Sysfs.Disk disk = diskAt(request.getVolumeId(), request.getVolumePath());
            // The target tells the kernel of the new size.
            Connections.await(
                    VolumeId.of(request.getVolumeId(), false),
                    UUID.fromString(disk.uuid()),
                    request.getCapacityRange().getRequiredBytes());
            Path path = Path.of(request.getVolumePath());
            if (!Mounts.isDeviceNode(path)) {
                FileSystems.grow(
                        disk,
                        request.getStagingTargetPath().isEmpty() ? path : Path.of(request.getStagingTargetPath()),
                        Mounts.at(path).orElseThrow().type());
            }
            return NodeExpandReply.newBuilder().setCapacityBytes(disk.bytes()).build();
        });
    }
}
