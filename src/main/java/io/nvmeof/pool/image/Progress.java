package io.nvmeof.pool.image;

import io.nvmeof.config.field.ConfigException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** How far the copies of one piece of work have come, and the way to stop them. Any thread. */
public final class Progress {
    private final AtomicLong totalBytes = new AtomicLong();
    private final AtomicLong copiedBytes = new AtomicLong();
    private final CompletableFuture<Void> underWay = new CompletableFuture<>();
    private volatile boolean cancelled;

    /** Holes count too. */
    public long totalBytes() {
        return totalBytes.get();
    }

    public long copiedBytes() {
        return copiedBytes.get();
    }

    /** Completes once it is settled which data the copies will have. */
    public CompletableFuture<Void> underWay() {
        return underWay;
    }

    public void cancel() {
        cancelled = true;
    }

    public void begin(long bytes) {
        totalBytes.addAndGet(bytes);
        underWay.complete(null);
    }

    /** Refuses once the work is cancelled. */
    public void advance(long bytes) {
        if (cancelled) {
            throw ConfigException.conflict("the copy was cancelled");
        }
        copiedBytes.addAndGet(bytes);
    }
}
