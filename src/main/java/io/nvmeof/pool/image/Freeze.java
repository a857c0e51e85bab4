package io.nvmeof.pool.image;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.drive.Futures;
import io.nvmeof.drive.Guarding;
import io.nvmeof.storage.WriteGuard;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a volume's data as it was at one instant, for as long as someone copies it. Until that instant it holds every
 * write. From then on a write waits only until its own chunks have been saved, which it asks to have done first.
 * Whatever goes wrong, it is the copy that fails: after {@link #PATIENCE} without progress the writes go on.
 */
public final class Freeze implements WriteGuard, AutoCloseable {
    /** Well within the 30 s after which Linux gives a command up. */
    static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final int LEAST_CHUNK_SHIFT = 18;
    private static final int MOST_CHUNKS_SHIFT = 23;
    private static final int WISHES = 256;
    private static final long NONE = -1;

    private final long sizeBytes;
    private final int chunkShift;

    /** A bit for each chunk that hosts may overwrite. Only one thread sets them. */
    private final AtomicLongArray saved;

    /** The chunks that writes wait for. One that is pushed out is asked for again when its write is next tried. */
    private final AtomicLongArray wishes = new AtomicLongArray(WISHES);

    private final Guarding guarding;
    private volatile boolean fixed;
    private volatile @Nullable String ended;
    private volatile long neededFrom;
    private volatile boolean waitedFor;
    private volatile @Nullable Thread saver;
    private int stalledSeconds;

    /** @param install puts the guard on the volume */
    public Freeze(long sizeBytes, Function<WriteGuard, Guarding> install) {
        this.sizeBytes = sizeBytes;
        chunkShift = Math.max(LEAST_CHUNK_SHIFT, Long.SIZE - Long.numberOfLeadingZeros(sizeBytes) - MOST_CHUNKS_SHIFT);
        saved = new AtomicLongArray((int) (chunkAt(sizeBytes) / Long.SIZE + 1));
        for (int i = 0; i < WISHES; i++) {
            wishes.set(i, NONE);
        }
        guarding = install.apply(this);
        watchSoon();
    }

    /** Fixes one instant for all of them. {@code atTheInstant} runs while no host's write is in any of their stores. */
    public static void fix(List<Freeze> all, Runnable atTheInstant) {
        CompletableFuture<?>[] drains =
                all.stream().map(freeze -> freeze.guarding.drainWrites()).toArray(CompletableFuture[]::new);
        if (!Futures.await(CompletableFuture.allOf(drains), PATIENCE.dividedBy(2))) {
            throw ConfigException.unavailable("a host's write is still in a disk that does not answer");
        }
        atTheInstant.run();
        all.forEach(Freeze::requireIntact);
        for (Freeze freeze : all) {
            freeze.fixed = true;
            freeze.letWritesOn();
        }
    }

    @Override
    public boolean admits(long offset, long bytes) {
        if (ended != null) {
            return true;
        }
        boolean admitted = fixed;
        long from = Math.max(offset, neededFrom);
        long end = Math.min(offset + bytes, sizeBytes);
        for (long chunk = chunkAt(from), asked = 0;
                fixed && from < end && offsetOf(chunk) < end && asked < WISHES;
                chunk++) {
            if (!isSaved(chunk)) {
                wishes.set((int) (chunk % WISHES), chunk);
                admitted = false;
                asked++;
            }
        }
        if (!admitted) {
            waitedFor = true;
            LockSupport.unpark(saver);
        }
        return admitted;
    }

    long chunkAt(long offset) {
        return offset >> chunkShift;
    }

    long offsetOf(long chunk) {
        return chunk << chunkShift;
    }

    boolean isSaved(long chunk) {
        return (saved.get((int) (chunk / Long.SIZE)) & (1L << chunk)) != 0;
    }

    /** The first chunk of a range that is saved, or the range's end. */
    long firstSaved(long from, long end) {
        for (long chunk = from; chunk < end; chunk = (chunk | (Long.SIZE - 1)) + 1) {
            long bits = saved.get((int) (chunk / Long.SIZE)) >>> chunk;
            if (bits != 0) {
                return Math.min(end, chunk + Long.numberOfTrailingZeros(bits));
            }
        }
        return end;
    }

    /** Nothing before this offset needs saving any more. */
    void needFrom(long offset) {
        neededFrom = offset;
    }

    /** Has each chunk saved that a write waits for, and lets those writes on. Only one thread may call it. */
    void grantWishes(LongConsumer save) {
        boolean wanted = waitedFor;
        for (int i = 0; wanted && i < WISHES && ended == null; i++) {
            long chunk = wishes.getAndSet(i, NONE);
            if (chunk != NONE && !isSaved(chunk)) {
                save.accept(chunk);
                saved.getAndAccumulate((int) (chunk / Long.SIZE), 1L << chunk, (bits, bit) -> bits | bit);
                letWritesOn();
            }
        }
        if (wanted) {
            letWritesOn();
        }
    }

    /** Returns false once the freeze has ended. */
    boolean awaitWishes() {
        saver = Thread.currentThread();
        while (!waitedFor && ended == null) {
            LockSupport.park(this);
        }
        return ended == null;
    }

    /** A write that must wait on says so again. */
    private void letWritesOn() {
        synchronized (this) {
            stalledSeconds = 0;
        }
        waitedFor = false;
        guarding.retryHeldWrites();
    }

    private void watchSoon() {
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> {
            if (hasStalled()) {
                end("hosts' writes could not be held up any longer, as a disk is too slow");
            } else if (ended == null) {
                watchSoon();
            }
        });
    }

    private synchronized boolean hasStalled() {
        return waitedFor && ++stalledSeconds >= PATIENCE.toSeconds();
    }

    /** Refuses if a write may have got past. Call it after reading, and before trusting what was read. */
    void requireIntact() {
        String why = ended;
        if (why != null) {
            throw ConfigException.unavailable("the copy was given up: " + why);
        }
    }

    void end(String why) {
        synchronized (this) {
            if (ended != null) {
                return;
            }
            ended = why;
        }
        guarding.close();
        LockSupport.unpark(saver);
    }

    @Override
    public void close() {
        end("it is over");
    }
}
