package io.nvmeof.http;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Does a piece of work once for all who are waiting. It is no cache: each caller gets a result whose work began after
 * it had asked.
 */
public final class SharedWork<T> {
    private final Executor oneThread;
    private final Duration patience;
    private final Callable<T> work;
    private @Nullable CompletableFuture<T> next;

    public SharedWork(Executor oneThread, Duration patience, Callable<T> work) {
        this.oneThread = oneThread;
        this.patience = patience;
        this.work = work;
    }

    public static Executor thread(String name) {
        return Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name(name).daemon().factory());
    }

    /** Fails with what the work throws, or with a {@code TimeoutException}. */
    public synchronized CompletableFuture<T> next() {
        if (next == null) {
            oneThread.execute(this::run);
        }
        if (next == null || next.isDone()) {
            next = new CompletableFuture<T>().orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS);
        }
        return next;
    }

    private void run() {
        CompletableFuture<T> result;
        synchronized (this) {
            result = requireNonNull(next);
            next = null;
        }
        try {
            result.complete(work.call());
        } catch (Exception e) {
            result.completeExceptionally(e);
        }
    }
}
