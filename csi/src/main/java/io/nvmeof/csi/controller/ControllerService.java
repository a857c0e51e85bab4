package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.ABORTED;
import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.grpc.Status.Code.NOT_FOUND;
import static io.nvmeof.csi.api.Calls.refuse;
import static io.nvmeof.csi.api.Calls.required;

import io.grpc.StatusRuntimeException;
import io.grpc.stub.StreamObserver;
import io.nvmeof.csi.api.Calls;
import io.nvmeof.csi.api.NodeId;
import io.nvmeof.csi.api.Use;
import io.nvmeof.csi.api.VolumeId;
import io.nvmeof.csi.v1.AttachReply;
import io.nvmeof.csi.v1.AttachRequest;
import io.nvmeof.csi.v1.CallCapabilities;
import io.nvmeof.csi.v1.CapacityReply;
import io.nvmeof.csi.v1.CapacityRequest;
import io.nvmeof.csi.v1.ContentSource;
import io.nvmeof.csi.v1.ControllerGrpc;
import io.nvmeof.csi.v1.CreateSnapshotRequest;
import io.nvmeof.csi.v1.CreateVolumeRequest;
import io.nvmeof.csi.v1.DetachRequest;
import io.nvmeof.csi.v1.ExpandReply;
import io.nvmeof.csi.v1.ExpandRequest;
import io.nvmeof.csi.v1.ListRequest;
import io.nvmeof.csi.v1.Nothing;
import io.nvmeof.csi.v1.SnapshotList;
import io.nvmeof.csi.v1.SnapshotReply;
import io.nvmeof.csi.v1.ValidateReply;
import io.nvmeof.csi.v1.ValidateRequest;
import io.nvmeof.csi.v1.VolumeList;
import io.nvmeof.csi.v1.VolumeReply;
import io.quarkus.grpc.GrpcService;
import io.smallrye.common.annotation.Blocking;
import java.util.List;
import java.util.Optional;

/** The controller's calls. Each checks its request, and can be repeated. */
@GrpcService
@Blocking
public class ControllerService extends ControllerGrpc.ControllerImplBase {
    private static final int CREATE_AND_DELETE = 1;
    private static final int PUBLISH = 2;
    private static final int LIST_VOLUMES = 3;
    private static final int CAPACITY = 4;
    private static final int SNAPSHOTS = 5;
    private static final int LIST_SNAPSHOTS = 6;
    private static final int CLONES = 7;
    private static final int EXPAND = 9;
    private static final int ONE_POD_ONLY = 13;

    private final Volumes volumes;
    private final Publisher publisher;
    private final Calls calls = new Calls();

    ControllerService(Volumes volumes, Publisher publisher) {
        this.volumes = volumes;
        this.publisher = publisher;
    }

    @Override
    public void controllerGetCapabilities(Nothing request, StreamObserver<CallCapabilities> caller) {
        Calls.reply(
                caller,
                () -> Calls.offering(
                        CREATE_AND_DELETE,
                        PUBLISH,
                        LIST_VOLUMES,
                        CAPACITY,
                        SNAPSHOTS,
                        LIST_SNAPSHOTS,
                        CLONES,
                        EXPAND,
                        ONE_POD_ONLY));
    }

    @Override
    public void createVolume(CreateVolumeRequest request, StreamObserver<VolumeReply> caller) {
        calls.replyAlone(
                caller,
                "name",
                request.getName(),
                () -> VolumeReply.newBuilder()
                        .setVolume(volumes.create(request))
                        .build());
    }

    @Override
    public void deleteVolume(ContentSource.Reference request, StreamObserver<Nothing> caller) {
        delete(request.getId(), false, caller);
    }

    @Override
    public void deleteSnapshot(ContentSource.Reference request, StreamObserver<Nothing> caller) {
        delete(request.getId(), true, caller);
    }

    private void delete(String id, boolean snapshot, StreamObserver<Nothing> caller) {
        calls.replyAlone(caller, "an id", id, () -> {
            VolumeId.parse(id, snapshot).ifPresent(volumes::delete);
            return Nothing.getDefaultInstance();
        });
    }

    @Override
    public void controllerExpandVolume(ExpandRequest request, StreamObserver<ExpandReply> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            if (!request.hasCapacityRange()) {
                throw refuse(INVALID_ARGUMENT, "capacity_range is required");
            }
            return ExpandReply.newBuilder()
                    .setCapacityBytes(
                            volumes.expand(VolumeId.of(request.getVolumeId(), false), request.getCapacityRange()))
                    .setNodeExpansionRequired(true)
                    .build();
        });
    }

    @Override
    public void validateVolumeCapabilities(ValidateRequest request, StreamObserver<ValidateReply> caller) {
        Calls.reply(caller, () -> {
            if (request.getVolumeCapabilitiesCount() == 0) {
                throw refuse(INVALID_ARGUMENT, "volume_capabilities is required");
            }
            VolumeId id = VolumeId.of(request.getVolumeId(), false);
            Stored.of(volumes.targets().of(id), id);
            try {
                request.getVolumeCapabilitiesList().forEach(Use::of);
            } catch (StatusRuntimeException e) {
                return ValidateReply.newBuilder()
                        .setMessage(String.valueOf(e.getStatus().getDescription()))
                        .build();
            }
            return ValidateReply.newBuilder()
                    .setConfirmed(ValidateReply.Confirmed.newBuilder()
                            .addAllVolumeCapabilities(request.getVolumeCapabilitiesList()))
                    .build();
        });
    }

    @Override
    public void getCapacity(CapacityRequest request, StreamObserver<CapacityReply> caller) {
        Calls.reply(
                caller,
                () -> CapacityReply.newBuilder()
                        .setAvailableCapacity(volumes.placement()
                                .freeBytes(Parameters.of(request.getParametersMap()), request.getAccessibleTopology()))
                        .build());
    }

    @Override
    public void controllerPublishVolume(AttachRequest request, StreamObserver<AttachReply> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            String nodeId = required("node_id", request.getNodeId());
            Use use = Use.of(request.getVolumeCapability());
            NodeId node = NodeId.parse(nodeId).orElseThrow(() -> refuse(NOT_FOUND, "there is no node " + nodeId));
            return AttachReply.newBuilder()
                    .putAllPublishContext(publisher
                            .publish(
                                    VolumeId.of(request.getVolumeId(), false),
                                    node,
                                    use,
                                    Parameters.of(request.getVolumeContextMap()))
                            .asContext())
                    .build();
        });
    }

    @Override
    public void controllerUnpublishVolume(DetachRequest request, StreamObserver<Nothing> caller) {
        calls.replyAlone(caller, "volume_id", request.getVolumeId(), () -> {
            Optional<NodeId> node = NodeId.parse(request.getNodeId());
            // With no node named, it is all of them.
            VolumeId.parse(request.getVolumeId(), false)
                    .ifPresent(id -> publisher.unpublish(
                            id,
                            host -> request.getNodeId().isEmpty()
                                    || node.filter(one -> one.had(host)).isPresent()));
            return Nothing.getDefaultInstance();
        });
    }

    @Override
    public void createSnapshot(CreateSnapshotRequest request, StreamObserver<SnapshotReply> caller) {
        calls.replyAlone(
                caller,
                "name",
                request.getName(),
                () -> SnapshotReply.newBuilder()
                        .setSnapshot(
                                volumes.snapshot(request.getName(), VolumeId.of(request.getSourceVolumeId(), false)))
                        .build());
    }

    @Override
    public void listVolumes(ListRequest request, StreamObserver<VolumeList> caller) {
        Calls.reply(caller, () -> {
            Page page = Page.of(volumes.list(false), request, false);
            VolumeList.Builder list = VolumeList.newBuilder().setNextToken(page.next());
            page.entries()
                    .forEach(volume -> list.addEntriesBuilder()
                            .getVolumeBuilder()
                            .setVolumeId(volume.id().toString())
                            .setCapacityBytes(volume.bytes()));
            return list.build();
        });
    }

    @Override
    public void listSnapshots(ListRequest request, StreamObserver<SnapshotList> caller) {
        Calls.reply(caller, () -> {
            // One that is asked for by its id is not reported missing just because its target is away.
            List<Stored> found = request.getSnapshotId().isEmpty()
                    ? volumes.list(true)
                    : VolumeId.parse(request.getSnapshotId(), true)
                            .flatMap(id -> Stored.find(volumes.targets().of(id), id.name()))
                            .filter(Stored::isReady)
                            .stream()
                            .toList();
            Page page = Page.of(
                    found.stream()
                            .filter(each -> request.getSourceVolumeId().isEmpty()
                                    || each.label(Stored.SOURCE).equals(request.getSourceVolumeId()))
                            .toList(),
                    request,
                    true);
            SnapshotList.Builder list = SnapshotList.newBuilder().setNextToken(page.next());
            page.entries().forEach(snapshot -> list.addEntriesBuilder().setSnapshot(snapshot.asSnapshot()));
            return list.build();
        });
    }

    /** A token is the last id of the page before, so no entry is missed when others come or go. */
    private record Page(List<Stored> entries, String next) {
        static Page of(List<Stored> all, ListRequest request, boolean snapshots) {
            String after = request.getStartingToken();
            if (!after.isEmpty() && VolumeId.parse(after, snapshots).isEmpty()) {
                throw refuse(ABORTED, "starting_token is none that this driver has given");
            }
            List<Stored> rest = all.stream()
                    .filter(each -> each.id().toString().compareTo(after) > 0)
                    .toList();
            int most = request.getMaxEntries();
            return most <= 0 || rest.size() <= most
                    ? new Page(rest, "")
                    : new Page(rest.subList(0, most), rest.get(most - 1).id().toString());
        }
    }
}
