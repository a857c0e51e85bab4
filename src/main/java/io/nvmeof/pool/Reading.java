package io.nvmeof.pool;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.Pools;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.Chore;
import io.nvmeof.drive.Guarding;
import io.nvmeof.pool.image.FileImage;
import io.nvmeof.pool.image.Freeze;
import io.nvmeof.pool.image.FrozenReader;
import io.nvmeof.pool.image.ImageReader;
import io.nvmeof.reactor.Workers;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executor;

/** A volume or a snapshot that is open for reading, as it was at one instant. It cannot be removed or replaced until this is closed. */
public final class Reading implements AutoCloseable {
    private static final Executor SAVERS = Workers.upTo(Captures.MOST_AT_ONCE, "nvmeof-copy");

    private final Holdings holdings = new Holdings();
    private final ImageReader image;
    private final String tag;

    /** May hang with the pool. */
    public Reading(Volumes volumes, ImageKey key) {
        holdings.add(volumes.pins.read(key));
        Pools pools = volumes.stored.get().pools();
        Slot slot = holdings.orClose(() -> {
            if (!pools.has(key)) {
                throw ConfigException.notFound(key.toString());
            }
            return volumes.slot(key, pools);
        });
        Pool.Facts facts = holdings.orClose(() -> volumes.drives.work().call(slot.path(), slot::require));
        // Nothing shows whether a volume has been written to, so no two readings of one count as the same.
        tag = key.snapshot() == null ? UUID.randomUUID().toString() : facts.id() + "-" + facts.sizeBytes();
        image = holdings.orClose(() -> key.snapshot() != null ? slot.pool().read(slot.image()) : freeze(volumes, slot));
        holdings.add(image::close);
    }

    private ImageReader freeze(Volumes volumes, Slot slot) {
        if (slot.pool() instanceof CephPool ceph) {
            Slot snapshot = slot.at(new Chore.Image(slot.image().name(), Pool.workName()));
            Chores.Batch chores = volumes.chores.new Batch();
            holdings.add(chores::close);
            chores.add(List.of(snapshot.chore(Chore.Kind.DISCARD, null)));
            ceph.takeSnapshot(snapshot.image());
            return ceph.read(snapshot.image());
        }
        FolderPool folder = (FolderPool) slot.pool();
        Object name = folder.keyOf(slot.image());
        Holdings opened = new Holdings();
        return opened.orClose(() -> {
            FileImage live = folder.read(slot.image());
            opened.add(live::close);
            Freeze freeze = new Freeze(live.sizeBytes(), guard -> new Guarding(volumes.drives, name, guard));
            opened.add(freeze::close);
            Freeze.fix(List.of(freeze), () -> {});
            return new FrozenReader(live, freeze, () -> folder.createUnnamed(slot.image(), live.sizeBytes()), SAVERS);
        });
    }

    public ImageReader image() {
        return image;
    }

    /** Equal only for readings of the same data. */
    public String tag() {
        return tag;
    }

    @Override
    public void close() {
        holdings.close();
    }
}
