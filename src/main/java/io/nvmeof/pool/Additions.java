package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.Pools;
import io.nvmeof.config.SnapshotConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.edit.Proposal;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.store.Chore;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.drive.DiskWork;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.pool.image.ImageWriter;
import io.nvmeof.pool.image.Progress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adopts or makes the images of the volumes and snapshots that one change adds. */
final class Additions {
    private final Volumes volumes;
    private final Pools before;
    private final Pools after;
    private final Set<ChangeOption> options;
    private final Chores.Batch chores;
    private final Holdings holdings;
    private final SequencedSet<ImageKey> toMake = new LinkedHashSet<>();
    private final Map<ImageKey, Pool.Facts> found = new LinkedHashMap<>();
    private final List<ImageKey> missing = new ArrayList<>();

    private @Nullable Instant instant;

    Additions(Volumes volumes, Proposal proposal, Set<ChangeOption> options, Chores.Batch chores, Holdings holdings) {
        this.volumes = volumes;
        this.options = options;
        this.chores = chores;
        this.holdings = holdings;
        before = proposal.before().pools();
        after = proposal.after().pools();
    }

    /** Touches nothing. */
    void inspect(List<ImageKey> added) {
        List<Optional<Pool.Facts>> looks = volumes.onEach(added, after, Additions::look);
        for (int i = 0; i < added.size(); i++) {
            ImageKey key = added.get(i);
            VolumeConfig volume = after.volume(key.volume());
            boolean existing = key.snapshot() == null
                    ? volume.origin().existing()
                    : !requireNonNull(volume.snapshots().get(key.snapshot())).taken();
            Optional<Pool.Facts> look = looks.get(i);
            // A file states the same at every start, also at one that has lost its state.
            if (look.isPresent() && (existing || (volume.file() != null && key.snapshot() == null))) {
                adopt(key, volume, look.get());
            } else if (look.isPresent()) {
                throw conflict(
                        Pool.imageOf(key, after)
                                + " is there already, and may hold someone's data; state existing: true to adopt it, or choose another name");
            } else if (!existing) {
                toMake.add(key);
            } else if (mayBeMissing(key, volume)) {
                missing.add(key);
            } else if (key.snapshot() == null
                    && volume.file() != null
                    && volume.source() != null
                    && !after.has(volume.source())) {
                throw conflict(key + " cannot be cloned, as there is no " + volume.source());
            } else {
                throw conflict(Pool.imageOf(key, after) + " is missing, and none is made for a "
                        + Fields.label(key.object().kind()) + " that is stated to exist");
            }
        }
        refuseSecondNames();
    }

    /** A backup of the configuration brings the ids of Ceph's images, and for it another image of the name is none. */
    private static Optional<Pool.Facts> look(Slot slot) {
        return slot.pool().find(slot.image()).filter(slot::isThis);
    }

    private boolean mayBeMissing(ImageKey key, VolumeConfig volume) {
        return key.snapshot() != null
                ? !before.has(volume.key())
                : volume.size() > 0
                        && ((volume.file() != null && volume.source() == null)
                                || options.contains(ChangeOption.KEEP_MISSING_DISABLED));
    }

    private void adopt(ImageKey key, VolumeConfig volume, Pool.Facts facts) {
        if (facts.sizeBytes() < volume.blockSize()) {
            throw conflict(
                    Pool.imageOf(key, after) + " has " + facts.sizeBytes() + " bytes, which is less than one block");
        }
        if (key.snapshot() == null && facts.sizeBytes() < volume.size()) {
            throw conflict(Pool.imageOf(key, after) + " has only " + facts.sizeBytes()
                    + " bytes, and is not padded; adopt it with that size, and then grow it");
        }
        found.put(key, facts);
    }

    /** Two volumes of one file would delete each other's data, and a volume of a snapshot's file would write to that. */
    private void refuseSecondNames() {
        List<ImageKey> files = found.keySet().stream()
                .filter(key -> after.pathOf(key).isAbsolute())
                .toList();
        if (files.isEmpty()) {
            return;
        }
        Set<Path> fileNames =
                files.stream().map(key -> after.pathOf(key).getFileName()).collect(Collectors.toSet());
        List<ImageKey> namesakes = after.keys()
                .filter(key -> after.pathOf(key).isAbsolute()
                        && fileNames.contains(after.pathOf(key).getFileName()))
                .toList();
        StorageRoots.View roots = volumes.drives.roots().view();
        List<Path> reals = volumes.onEach(
                namesakes, after, slot -> FileOrDevice.at(slot.path(), roots).real());
        Map<Path, ImageKey> owners = new HashMap<>();
        for (int i = 0; i < reals.size(); i++) {
            ImageKey other = owners.put(reals.get(i), namesakes.get(i));
            if (other != null || reals.get(i).getFileName().toString().startsWith(StorageRoots.WORK_PREFIX)) {
                throw conflict(ConfigException.quote(reals.get(i).toString())
                        + (other == null
                                ? " is work under way"
                                : " cannot be both " + other + " and " + namesakes.get(i)));
            }
        }
    }

    /** Each is made under a name for work under way, and gets its own only once it is whole and durable. */
    void make(Progress progress) {
        Map<ImageKey, Slot> staged = new LinkedHashMap<>();
        toMake.forEach(key -> staged.put(key, volumes.slot(key, after).staging()));
        List<Slot> blanks = new ArrayList<>();
        List<Capture> snapshots = new ArrayList<>();
        List<Capture> clones = new ArrayList<>();
        staged.forEach((key, slot) -> {
            VolumeConfig volume = after.volume(key.volume());
            if (key.snapshot() != null) {
                snapshots.add(new Capture(source(key.ofVolume()), slot, 0, false));
            } else if (volume.source() != null) {
                clones.add(new Capture(source(volume.source()), slot, volume.size(), volume.preallocate()));
            } else {
                blanks.add(slot);
            }
        });
        chores.add(Stream.concat(
                        blanks.stream(),
                        Stream.concat(snapshots.stream(), clones.stream()).flatMap(Capture::workImages))
                .map(slot -> slot.chore(Chore.Kind.DISCARD, null))
                .toList());
        DiskWork work = volumes.drives.work();
        work.forEach(blanks, Slot::path, this::makeBlank);
        if (!snapshots.isEmpty()) {
            instant = volumes.captures.run(snapshots, progress);
        }
        clones.forEach(clone -> volumes.captures.run(List.of(clone), progress));

        work.map(staged.values(), Slot::path, slot -> Map.entry(slot.key(), slot.require()))
                .forEach(made -> found.put(made.getKey(), made.getValue()));
        chores.add(toMake.stream()
                .map(key -> volumes.slot(key, after)
                        .chore(Chore.Kind.REMOVE, requireNonNull(found.get(key)).id()))
                .toList());
        volumes.onEach(toMake, after, slot -> {
            slot.pool().publish(requireNonNull(staged.get(slot.key())).image(), slot.image());
            return slot;
        });
    }

    private Slot source(ImageKey key) {
        if (toMake.contains(key.ofVolume())) {
            throw conflict(key.ofVolume() + " cannot be copied in the change that makes it");
        }
        holdings.add(volumes.pins.read(key));
        return volumes.slot(key, after);
    }

    private void makeBlank(Slot slot) {
        VolumeConfig volume = after.volume(slot.key().volume());
        try (ImageWriter image = slot.pool().create(slot.image(), volume.size(), volume.preallocate())) {
            image.sync();
        }
    }

    /** Adds what only the pools can say, and leaves out the snapshots that they lack. */
    Pools noteIn(Pools drafted) {
        Pools pools = drafted;
        for (Map.Entry<ImageKey, Pool.Facts> each : found.entrySet()) {
            pools = pools.with(noteIn(pools.volume(each.getKey().volume()), each.getKey(), each.getValue()));
        }
        for (ImageKey key : missing) {
            pools = key.snapshot() == null
                    ? pools
                    : pools.with(pools.volume(key.volume()).withSnapshot(key.snapshot(), null));
        }
        return pools;
    }

    private VolumeConfig noteIn(VolumeConfig volume, ImageKey key, Pool.Facts facts) {
        if (key.snapshot() != null) {
            SnapshotConfig snapshot = requireNonNull(volume.snapshots().get(key.snapshot()));
            long created = snapshot.taken() && instant != null ? instant.toEpochMilli() : snapshot.createdEpochMillis();
            return volume.withSnapshot(key.snapshot(), snapshot.asFound(created, facts.sizeBytes()));
        }
        Path path = after.pathOf(key);

        VolumeConfig.Origin origin = new VolumeConfig.Origin(
                volume.origin().id(),
                volume.origin().existing(),
                toMake.contains(key)
                        || (volume.origin().existing() && volume.origin().made()),
                path.isAbsolute() ? null : facts.id());
        // That of the first draft, since a source may have grown since. One that is stated stays, so that the request
        // can be repeated.
        long drafted = after.volume(key.volume()).size();
        return volume.asFound(drafted == 0 ? facts.sizeBytes() : drafted, origin);
    }

    List<String> warnings() {
        return missing.stream()
                .map(key -> "the data of " + key
                        + (key.snapshot() == null ? " is missing" : " is missing, so it is left out"))
                .toList();
    }
}
