package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.ABORTED;
import static io.grpc.Status.Code.ALREADY_EXISTS;
import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.INTERNAL;
import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.grpc.Status.Code.OUT_OF_RANGE;
import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static io.nvmeof.csi.api.Calls.refuse;
import static io.nvmeof.csi.api.Calls.required;

import io.grpc.StatusRuntimeException;
import io.nvmeof.csi.api.Use;
import io.nvmeof.csi.api.VolumeId;
import io.nvmeof.csi.api.Zones;
import io.nvmeof.csi.v1.CapacityRange;
import io.nvmeof.csi.v1.ContentSource;
import io.nvmeof.csi.v1.CreateVolumeRequest;
import io.nvmeof.csi.v1.Snapshot;
import io.nvmeof.csi.v1.Volume;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Makes, grows and deletes volumes and snapshots. A snapshot is a clone that is never published, and so outlives its source. */
@Singleton
record Volumes(Targets targets, Placement placement) {
    private static final long GRAIN_BYTES = 1 << 20;
    private static final long DEFAULT_BYTES = 1L << 30;
    private static final int LABEL_CHARS = 200;

    /** The least that {@code mkfs.xfs} takes. */
    private static final long LEAST_XFS_BYTES = 300L << 20;

    Volume create(CreateVolumeRequest request) {
        Parameters parameters = Parameters.of(request.getParametersMap());
        if (request.getVolumeCapabilitiesCount() == 0 || request.getChangeableSettingsCount() > 0) {
            throw refuse(INVALID_ARGUMENT, "volume_capabilities is required, and no parameter can be changed later");
        }
        boolean xfs = request.getVolumeCapabilitiesList().stream().map(Use::of).toList().stream()
                .anyMatch(use -> "xfs".equals(use.fileSystem()));
        String name = VolumeId.nameFor(request.getName(), false);
        ContentSource source = request.getVolumeContentSource();
        String sourceId = source.hasSnapshot()
                ? source.getSnapshot().getId()
                : source.getVolume().getId();
        CapacityRange range = request.getCapacityRange();
        Stored volume = earlier(name)
                .orElseGet(() -> request.hasVolumeContentSource()
                        ? restore(request, parameters, name, VolumeId.of(sourceId, source.hasSnapshot()))
                        : place(request, parameters, name, sizeIn(range, xfs ? LEAST_XFS_BYTES : 0)));
        if (volume.bytes() < range.getRequiredBytes()
                || (range.getLimitBytes() > 0 && volume.bytes() > range.getLimitBytes())
                || !volume.label(Stored.SOURCE).equals(sourceId)
                || !volume.json().path("pool").asText().equals(parameters.pool())) {
            throw refuse(ALREADY_EXISTS, volume.id() + " exists with another size, source or pool");
        }
        Volume.Builder reply = Volume.newBuilder()
                .setVolumeId(volume.requireReady().id().toString())
                .setCapacityBytes(volume.bytes())
                .putAllVolumeContext(parameters.asContext());
        if (request.hasVolumeContentSource()) {
            reply.setContentSource(source);
        }
        return (parameters.crossZone()
                        ? reply
                        : reply.addAccessibleTopology(
                                Zones.topologyOf(volume.target().zone())))
                .build();
    }

    /** What an earlier call has made or begun. A copy that has failed is told of once, and then forgotten. */
    private Optional<Stored> earlier(String name) {
        Optional<Stored> found = targets.askThoseThere(target -> Stored.find(target, name)).stream()
                .flatMap(reply -> reply.value().stream())
                .findFirst();
        found.filter(Stored::hasFailed).ifPresent(failed -> {
            failed.target().send("DELETE", failed.path(), null, ABORTED);
            throw refuse(
                    INTERNAL,
                    "the copy for " + failed.id() + " has failed: "
                            + failed.json().at("/status/reason").asText());
        });
        return found;
    }

    private Stored place(CreateVolumeRequest request, Parameters parameters, String name, long bytes) {
        Map<String, Object> body = Map.of(
                "pool",
                parameters.pool(),
                "size",
                bytes,
                "blockSize",
                parameters.blockSize(),
                "labels",
                labelsOf(request));
        Iterator<Target> candidates = placement
                .candidates(parameters, request.getAccessibilityRequirements(), bytes)
                .iterator();
        while (true) {
            try {
                return put(candidates.next(), name, body);
            } catch (StatusRuntimeException e) {
                // Only a refusal shows that this target has not made it.
                if (e.getStatus().getCode() != RESOURCE_EXHAUSTED || !candidates.hasNext()) {
                    throw e;
                }
            }
        }
    }

    private Stored restore(CreateVolumeRequest request, Parameters parameters, String name, VolumeId sourceId) {
        Stored source = Stored.of(targets.of(sourceId), sourceId).requireReady();
        if (!Placement.allows(request.getAccessibilityRequirements(), parameters, source.target())) {
            throw refuse(
                    RESOURCE_EXHAUSTED,
                    "a clone stays on its source's target, which is in the zone "
                            + source.target().zone());
        }
        long required = request.getCapacityRange().getRequiredBytes();
        if (required > 0 && rounded(required) < source.bytes()) {
            throw refuse(OUT_OF_RANGE, "the source has " + source.bytes() + " bytes, and its clone cannot have less");
        }
        Map<String, String> labels = labelsOf(request);
        labels.put(Stored.SOURCE, sourceId.toString());
        return put(
                source.target(),
                name,
                Map.of(
                        "pool",
                        parameters.pool(),
                        "size",
                        sizeIn(request.getCapacityRange(), source.bytes()),
                        "source",
                        Map.of("volume", sourceId.name()),
                        "labels",
                        labels));
    }

    private static Stored put(Target target, String name, Map<String, Object> body) {
        return new Stored(
                target, target.send("PUT", "/volumes/" + name, body, Map.of("If-None-Match", "*"), RESOURCE_EXHAUSTED));
    }

    private static Map<String, String> labelsOf(CreateVolumeRequest request) {
        Map<String, String> labels = new TreeMap<>(Map.of(Stored.NAME, label(request.getName())));
        Map<String, String> stated = request.getParametersMap();
        if (stated.containsKey("csi.storage.k8s.io/pvc/name")) {
            labels.put(
                    Stored.CLAIM,
                    label(stated.get("csi.storage.k8s.io/pvc/namespace") + "/"
                            + stated.get("csi.storage.k8s.io/pvc/name")));
        }
        return labels;
    }

    /** These are for people, so it does no harm that some names come out alike. */
    private static String label(String text) {
        return text.substring(0, Math.min(LABEL_CHARS, text.length())).replaceAll("[^!-~]", "_");
    }

    private static long sizeIn(CapacityRange range, long least) {
        long limit = range.getLimitBytes() == 0 ? Long.MAX_VALUE : range.getLimitBytes();
        long wanted = range.getRequiredBytes() > 0 || least > 0
                ? range.getRequiredBytes()
                : Math.min(DEFAULT_BYTES, limit - limit % GRAIN_BYTES);
        long bytes = rounded(Math.max(wanted, least));
        if (range.getRequiredBytes() < 0 || bytes <= 0 || bytes > limit) {
            throw refuse(
                    OUT_OF_RANGE,
                    "a volume has whole MiB, and this one at least " + least + " bytes; no such size is in the range");
        }
        return bytes;
    }

    private static long rounded(long bytes) {
        return Math.ceilDiv(bytes, GRAIN_BYTES) * GRAIN_BYTES;
    }

    long expand(VolumeId id, CapacityRange range) {
        Stored volume = Stored.of(targets.of(id), id).requireReady();
        long bytes = sizeIn(range, volume.bytes());
        volume.target().send("PATCH", volume.path(), Map.of("size", bytes), OUT_OF_RANGE);
        return bytes;
    }

    Snapshot snapshot(String requestedName, VolumeId sourceId) {
        String name = VolumeId.nameFor(requestedName, true);
        Stored snapshot = earlier(name)
                .orElseGet(() -> put(
                        Stored.of(targets.of(sourceId), sourceId).requireReady().target(),
                        name,
                        Map.of(
                                "source",
                                Map.of("volume", sourceId.name()),
                                "labels",
                                Map.of(
                                        Stored.NAME,
                                        label(requestedName),
                                        Stored.SOURCE,
                                        sourceId.toString(),
                                        Stored.TAKEN,
                                        Instant.now().toString()))));
        if (!snapshot.label(Stored.SOURCE).equals(sourceId.toString())) {
            throw refuse(ALREADY_EXISTS, snapshot.id() + " is a snapshot of another volume");
        }
        return snapshot.requireReady().asSnapshot();
    }

    /** The labels show that the driver made it, also where a restored target has only adopted it. */
    void delete(VolumeId id) {
        Stored.find(targets.of(id), id.name())
                .ifPresent(volume ->
                        volume.target().send("DELETE", volume.path() + "?purge=true", null, FAILED_PRECONDITION));
    }

    /** In the order of their ids. */
    List<Stored> list(boolean snapshots) {
        return targets.askThoseThere(target -> Stored.all(target, snapshots)).stream()
                .flatMap(reply -> reply.value().stream())
                .sorted(Comparator.comparing(each -> each.id().toString()))
                .toList();
    }
}
