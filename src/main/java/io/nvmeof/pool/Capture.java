package io.nvmeof.pool;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.store.Chore;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.Guarding;
import io.nvmeof.pool.image.Freeze;
import io.nvmeof.pool.image.ImageCopy;
import io.nvmeof.pool.image.ImageReader;
import io.nvmeof.pool.image.ImageWriter;
import io.nvmeof.pool.image.Progress;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a new image from a volume or a snapshot. Its steps may hang with the pools, and run in the order of this file. */
final class Capture implements AutoCloseable {
    private final Slot source;
    private final Slot staged;
    private final long leastBytes;
    private final boolean preallocate;
    private final Holdings holdings = new Holdings();

    /** What is read in the end. For a volume in Ceph, that is a snapshot which this capture takes. */
    private final Slot fixed;

    private @Nullable ImageReader reader;
    private @Nullable ImageWriter writer;
    private @Nullable Freeze freeze;
    private Object storageName;
    private long sourceBytes;

    Capture(Slot source, Slot staged, long leastBytes, boolean preallocate) {
        this.source = source;
        this.staged = staged;
        this.leastBytes = leastBytes;
        this.preallocate = preallocate;
        storageName = source.path();
        if (isLive() && source.pool() instanceof CephPool) {
            fixed = staged.image().snapshot() != null
                    ? staged
                    : source.at(new Chore.Image(source.image().name(), Pool.workName()));
        } else {
            fixed = source;
        }
    }

    private boolean isLive() {
        return source.key().snapshot() == null;
    }

    /** The images that it makes, in the order in which it does. */
    Stream<Slot> workImages() {
        return Stream.of(fixed, staged).distinct().filter(slot -> !slot.equals(source));
    }

    /** @param withOthers whether other volumes are to be captured at the same instant */
    void open(Drives drives, boolean withOthers) {
        sourceBytes = source.require().sizeBytes();
        if (source.pool() instanceof FolderPool folder) {
            storageName = folder.keyOf(source.image());
            openCopy();
        } else if (withOthers && !drives.serves(source.path())) {
            // Only this target's own writes can be held.
            source.pool().requireUnused(source.image());
        }
    }

    private void openCopy() {
        reader = fixed.pool().read(fixed.image());
        holdings.add(reader::close);
        sourceBytes = reader.sizeBytes();
        writer = staged.pool().create(staged.image(), Math.max(leastBytes, sourceBytes), preallocate);
        holdings.add(writer::close);
    }

    /** Holds hosts' writes, if there can be any. Never hangs. */
    Stream<Freeze> freeze(Drives drives) {
        if (isLive()) {
            freeze = new Freeze(reader == null ? 0 : sourceBytes, guard -> new Guarding(drives, storageName, guard));
            holdings.add(freeze::close);
        }
        return Stream.ofNullable(freeze);
    }

    /** While the writes are held. */
    void atTheInstant() {
        if (!fixed.equals(source)) {
            ((CephPool) source.pool()).takeSnapshot(fixed.image());
        }
    }

    long sourceBytes() {
        return sourceBytes;
    }

    void finish(Progress progress) {
        if (reader != null && freeze != null) {
            try (Freeze own = freeze) {
                ImageCopy.run(reader, own, requireNonNull(writer), progress);
            }
        } else if (reader != null) {
            ImageCopy.run(reader, requireNonNull(writer), progress);
        } else {
            finishFromCeph(progress);
        }
        if (writer != null) {
            writer.sync();
        }
        holdings.close();
    }

    private void finishFromCeph(Progress progress) {
        holdings.close();
        if (!staged.config().name().equals(source.config().name())) {
            openCopy();
            ImageCopy.run(requireNonNull(reader), requireNonNull(writer), progress);
            return;
        }
        if (!fixed.equals(staged)) {
            ((CephPool) source.pool()).cloneSnapshot(fixed.image(), staged.image());
            staged.pool().grow(staged.image(), leastBytes);
        }
        progress.advance(sourceBytes);
    }

    @Override
    public void close() {
        holdings.close();
    }
}
