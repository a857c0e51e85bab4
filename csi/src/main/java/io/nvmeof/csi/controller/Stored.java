package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.ABORTED;
import static io.grpc.Status.Code.NOT_FOUND;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.Timestamp;
import io.nvmeof.csi.api.VolumeId;
import io.nvmeof.csi.v1.Snapshot;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A target's volume that this driver has made, for a claim or as a snapshot. Its labels are all the state that the driver has. */
record Stored(Target target, JsonNode json) {
    static final String NAME = "csi.nvmeof.io/name";
    static final String SOURCE = "csi.nvmeof.io/source";
    static final String TAKEN = "csi.nvmeof.io/taken";
    static final String CLAIM = "csi.nvmeof.io/claim";

    /** Nothing for a volume that someone else has made under such a name. */
    static Optional<Stored> find(Target target, String name) {
        return target.find("/volumes/" + name)
                .map(json -> new Stored(target, json))
                .filter(Stored::isOurs);
    }

    static Stored of(Target target, VolumeId id) {
        return find(target, id.name()).orElseThrow(() -> refuse(NOT_FOUND, "there is no " + id));
    }

    static List<Stored> all(Target target, boolean snapshots) {
        return target.get("/volumes")
                .valueStream()
                .map(json -> new Stored(target, json))
                .filter(each -> each.isOurs()
                        && VolumeId.parse(each.id().toString(), snapshots).isPresent()
                        && each.isReady())
                .toList();
    }

    private boolean isOurs() {
        return json.path("labels").has(NAME);
    }

    VolumeId id() {
        return new VolumeId(target.name(), json.path("name").asText());
    }

    String path() {
        return "/volumes/" + id().name();
    }

    long bytes() {
        return json.path("size").asLong();
    }

    String label(String name) {
        return json.path("labels").path(name).asText();
    }

    boolean hasFailed() {
        return state().equals("failed");
    }

    boolean isReady() {
        return state().equals("ready");
    }

    private String state() {
        return json.at("/status/state").asText();
    }

    /** A copy is lost if its target restarts, and its next try has later data. So nothing is reported before it is whole. */
    Stored requireReady() {
        if (state().equals("copying")) {
            throw refuse(
                    ABORTED,
                    "%s is being copied: %d of %d bytes"
                            .formatted(
                                    id(),
                                    json.at("/status/progress/copiedBytes").asLong(),
                                    json.at("/status/progress/totalBytes").asLong()));
        } else if (!isReady()) {
            throw refuse(
                    UNAVAILABLE,
                    id() + " is " + state() + ": " + json.at("/status/reason").asText());
        }
        return this;
    }

    Snapshot asSnapshot() {
        Instant taken = Instant.parse(label(TAKEN));
        return Snapshot.newBuilder()
                .setSnapshotId(id().toString())
                .setSourceVolumeId(label(SOURCE))
                .setSizeBytes(bytes())
                .setReadyToUse(true)
                .setCreationTime(Timestamp.newBuilder()
                        .setSeconds(taken.getEpochSecond())
                        .setNanos(taken.getNano()))
                .build();
    }
}
