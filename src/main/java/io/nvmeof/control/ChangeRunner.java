package io.nvmeof.control;

import static io.nvmeof.config.field.ConfigException.unavailable;

import io.nvmeof.config.ObjectKey;
import io.nvmeof.drive.DiskWork;
import io.nvmeof.drive.Futures;
import io.nvmeof.pool.Jobs;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * Runs changes on threads of its own, so that a state folder which does not answer holds up neither a caller for long,
 * nor the removal of a host: that host is locked out until the change can be stored.
 */
final class ChangeRunner {
    /** Far longer than a sound disk takes. A host that is refused deletes its disks, so none is locked out lightly. */
    private static final Duration STALL = Duration.ofSeconds(2);

    /** More than the API lets in at once, with the copies that have outlasted their requests. */
    static final int THREADS = 64 + Jobs.MOST_RUNNING;

    private final Supplier<Duration> silence;
    private final CatalogPublisher catalog;
    private final Executor workers;

    /** The end of the changes whose callers have given up. A later change must not be undone by one of them. */
    private volatile CompletableFuture<Void> abandoned = CompletableFuture.completedFuture(null);

    /** @param silence how long the state folder has not answered */
    ChangeRunner(Supplier<Duration> silence, CatalogPublisher catalog, Executor workers) {
        this.silence = silence;
        this.catalog = catalog;
        this.workers = workers;
    }

    <T> T run(Set<ObjectKey> revokedHosts, Supplier<T> change) {
        CompletableFuture<Void> turn = new CompletableFuture<>();
        CompletableFuture<T> made = turn.thenApplyAsync(_ -> change.get(), workers);
        // Repeated requests must not pile up behind the disk.
        if (isSilentFor(DiskWork.PATIENCE) && !catalog.lockOut(revokedHosts, made)) {
            throw unavailable("the state folder does not answer");
        }
        var _ = abandoned.handle((_, _) -> turn.complete(null));
        while (!Futures.await(made, STALL.dividedBy(4))) {
            if (isSilentFor(STALL)) {
                catalog.lockOut(revokedHosts, made);
            }
            if (isSilentFor(DiskWork.PATIENCE) || Thread.currentThread().isInterrupted()) {
                abandon(made);
                throw unavailable(
                        "the state folder does not answer; the change is still waiting for it, and meanwhile the"
                                + " hosts that it removes are locked out");
            }
        }
        Futures.rethrow(made);
        return made.join();
    }

    private synchronized void abandon(CompletableFuture<?> change) {
        abandoned = CompletableFuture.allOf(abandoned, change);
    }

    private boolean isSilentFor(Duration time) {
        return silence.get().compareTo(time) >= 0;
    }
}
