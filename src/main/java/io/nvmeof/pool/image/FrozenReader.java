package io.nvmeof.pool.image;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a volume as it was at one instant. Only what hosts overwrite before it has been read is copied aside. */
public final class FrozenReader implements ImageReader {
    private final FileImage live;
    private final Freeze freeze;
    private final Supplier<FileImage> makeAside;
    private final CompletableFuture<Void> saving;

    /** Made at the first write, so that a volume at rest can be read in a full pool. */
    private volatile @Nullable FileImage aside;

    /** Takes over the image and its freeze, whose instant is fixed. */
    public FrozenReader(FileImage live, Freeze freeze, Supplier<FileImage> makeAside, Executor threads) {
        this.live = live;
        this.freeze = freeze;
        this.makeAside = makeAside;
        saving = CompletableFuture.runAsync(this::save, threads);
    }

    private void save() {
        try {
            if (freeze.awaitWishes()) {
                FileImage made = makeAside.get();
                aside = made;
                saveInto(made);
            }
        } catch (RuntimeException | Error e) {
            freeze.end(String.valueOf(e.getMessage()));
        }
    }

    private void saveInto(FileImage target) {
        try (PageBuffer buffer = PageBuffer.take()) {
            ImageCopy copy = new ImageCopy(live, target, buffer);
            while (freeze.awaitWishes()) {
                freeze.grantWishes(chunk -> copy.range(freeze.offsetOf(chunk), freeze.offsetOf(chunk + 1)));
            }
        }
    }

    @Override
    public long sizeBytes() {
        return live.sizeBytes();
    }

    /** What has been saved may be a hole by now. */
    @Override
    public @Nullable Extent nextExtent(long offset) {
        Extent now = live.nextExtent(offset);
        long holeEnd = now == null ? sizeBytes() : now.offset();
        long endChunk = holeEnd > offset ? freeze.chunkAt(holeEnd - 1) + 1 : 0;
        long saved = freeze.firstSaved(freeze.chunkAt(offset), endChunk);
        freeze.requireIntact();
        if (saved >= endChunk) {
            return now;
        }
        long start = Math.max(offset, freeze.offsetOf(saved));
        return new Extent(start, Math.min(sizeBytes(), freeze.offsetOf(saved + 1)) - start);
    }

    /** A chunk that is not saved after the read has not been written to before it. */
    @Override
    public void read(long offset, long address, int bytes) {
        live.read(offset, address, bytes);
        long end = offset + bytes;
        for (long chunk = freeze.chunkAt(offset); freeze.offsetOf(chunk) < end; chunk++) {
            if (freeze.isSaved(chunk)) {
                long from = Math.max(offset, freeze.offsetOf(chunk));
                requireNonNull(aside).read(from, address + from - offset, (int)
                        (Math.min(end, freeze.offsetOf(chunk + 1)) - from));
            }
        }
        freeze.requireIntact();
    }

    @Override
    public void skipTo(long offset) {
        freeze.needFrom(offset);
    }

    @Override
    public void close() {
        freeze.close();
        saving.join();
        live.close();
        if (aside != null) {
            aside.close();
        }
    }
}
