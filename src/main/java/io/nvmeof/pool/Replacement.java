package io.nvmeof.pool;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.Pools;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.Chore;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.pool.image.ImageWriter;
import io.nvmeof.pool.image.Progress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** New data for a volume. It is gathered aside, and the volume is as it was until {@link #commit}. Its methods may hang with the pool. */
public final class Replacement implements AutoCloseable {
    private final Volumes volumes;
    private final VolumeConfig volume;
    private final Slot slot;
    private final long sizeBytes;
    private final Chores.Batch chores;
    private final Holdings holdings = new Holdings();
    private Slot source;
    private @Nullable ImageWriter writer;
    private boolean begun;

    public Replacement(Volumes volumes, String name) {
        this.volumes = volumes;
        Configuration config = volumes.stored.get();
        volume = config.pools().volume(name);
        slot = volumes.slot(volume.key(), config.pools());
        requireUnused(config);
        sizeBytes = Math.max(volume.size(), volumes.drives.work().call(slot.path(), this::presentBytes));
        source = slot.staging();
        chores = volumes.chores.new Batch();
    }

    /** Only a file can be made anew under a volume, since Ceph's image would get another id. */
    private long presentBytes() {
        return slot.pool() instanceof CephPool
                ? slot.require().sizeBytes()
                : slot.find().map(Pool.Facts::sizeBytes).orElse(0L);
    }

    /** A host that is away for a moment still has the disk mounted, so only a disabled namespace is safe. */
    private void requireUnused(Configuration config) {
        for (NamespaceKey key : config.usersByPath().getOrDefault(slot.path(), List.of())) {
            if (requireNonNull(config.namespace(key)).enabled()) {
                throw conflict(volume.key() + " is in use by " + key
                        + "; unmount it on its hosts, and disable that namespace");
            }
        }
        if (volumes.chores.isReplacing(volume.name())) {
            throw ConfigException.unavailable("the data of " + volume.key() + " is still being replaced");
        }
        volumes.drives
                .work()
                .forEach(List.of(slot), Slot::path, _ -> slot.pool().requireUnused(slot.image()));
    }

    public long sizeBytes() {
        return sizeBytes;
    }

    /** A blank image of the volume's size, which this object closes. */
    public ImageWriter stage() {
        chores.add(List.of(source.chore(Chore.Kind.DISCARD, null)));
        writer = slot.pool().create(source.image(), sizeBytes, volume.preallocate());
        holdings.add(writer::close);
        return writer;
    }

    /** Gives the volume the data of one of its snapshots. It keeps its size, and all its snapshots. */
    public void rollBack(String snapshot, Progress progress, Runnable record) {
        ImageKey key = new ImageKey(volume.name(), snapshot);
        try (Holdings pin = new Holdings()) {
            pin.add(volumes.pins.read(key));
            Pools pools = volumes.stored.get().pools();
            if (!pools.has(key)) {
                throw ConfigException.notFound(key.toString());
            }
            Slot from = volumes.slot(key, pools);
            if (slot.pool() instanceof CephPool) {
                source = from;
                progress.begin(sizeBytes);
            } else {
                chores.add(List.of(source.chore(Chore.Kind.DISCARD, null)));
                volumes.captures.run(List.of(new Capture(from, source, sizeBytes, volume.preallocate())), progress);
            }
            commit("it was rolled back to the snapshot " + ConfigException.quote(snapshot), record);
        }
    }

    /** Whether the new data is whole and durable, and its commit was refused, so that it can be tried again. */
    public boolean awaitsCommit() {
        return writer == null && !begun;
    }

    /**
     * @param why for the event
     * @param record runs once the replacement is certain to be tried, and may refuse it
     */
    public void commit(String why, Runnable record) {
        if (writer != null) {
            writer.sync();
            writer = null;
        }
        holdings.close();
        volumes.drives.claims().run(claim -> {
            claim.take(List.of(slot.key(), slot.path()));
            try (Holdings pin = new Holdings()) {
                pin.add(volumes.pins.doom(slot.key()));
                replace(record);
            }
            return slot;
        });
        volumes.events.emit(new Event(EventType.VOLUME_REPLACED, volume.name(), why));
    }

    private void replace(Runnable record) {
        Configuration config = volumes.stored.get();
        VolumeConfig now = config.pools().volume(volume.name());
        if (!now.origin().id().equals(volume.origin().id())
                || !config.pools().pathOf(now).equals(slot.path())) {
            throw conflict(volume.key() + " has been deleted or moved meanwhile");
        }
        requireUnused(config);
        record.run();
        long bytes = Math.max(now.size(), presentBytes());
        if (source.key().snapshot() == null) {
            slot.pool().grow(source.image(), bytes);
        }
        String id = source.require().id();
        begun = true;
        chores.add(List.of(new Chore(Chore.Kind.REPLACE, slot.config(), slot.key(), slot.image(), id, source.image())));
        try (chores) {
            slot.pool().beginReplacement(slot.image(), source.image(), id);
            chores.settle();
        }
    }

    @Override
    public void close() {
        holdings.close();
        chores.close();
    }
}
