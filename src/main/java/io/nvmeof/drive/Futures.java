package io.nvmeof.drive;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waiting with a bound. */
public final class Futures {
    private Futures() {}

    /** Returns whether the future ended, in any way, within {@code patience}. */
    public static boolean await(Future<?> future, Duration patience) {
        try {
            future.get(patience.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            return future.isDone();
        }
        return future.isDone();
    }

    /** Returns once all have ended, or none has for as long as {@code patience}. */
    public static void awaitWhileProgressing(List<? extends Future<?>> futures, Duration patience) {
        long done = futures.stream().filter(Future::isDone).count();
        for (Future<?> future : futures) {
            while (!await(future, patience)) {
                long before = done;
                done = futures.stream().filter(Future::isDone).count();
                if (done == before) {
                    return;
                }
            }
        }
    }

    /** Throws what a future failed with, if it has failed. */
    public static void rethrow(Future<?> future) {
        if (future.state() == Future.State.FAILED) {
            throw future.exceptionNow() instanceof RuntimeException failure
                    ? failure
                    : new IllegalStateException(future.exceptionNow());
        }
    }
}
