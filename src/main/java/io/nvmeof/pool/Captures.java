package io.nvmeof.pool;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.Futures;
import io.nvmeof.pool.image.Freeze;
import io.nvmeof.pool.image.Progress;
import io.nvmeof.reactor.Workers;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** Runs captures, each on a thread of its own, since hosts' writes wait for the copy of their volume. */
final class Captures {
    /** Each has two images open, and a buffer. */
    static final int MOST_AT_ONCE = 64;

    private final Drives drives;
    private final Semaphore places = new Semaphore(MOST_AT_ONCE);
    private final Executor threads = Workers.upTo(MOST_AT_ONCE, "nvmeof-copy");

    Captures(Drives drives) {
        this.drives = drives;
    }

    /** Gives them all the same instant, and returns that once they are finished. */
    Instant run(List<Capture> all, Progress progress) {
        if (!places.tryAcquire(all.size())) {
            throw ConfigException.unavailable("at most " + MOST_AT_ONCE + " copies run at once");
        }
        try {
            onEach(all, capture -> capture.open(drives, all.size() > 1), () -> {});
            List<Freeze> freezes =
                    all.stream().flatMap(capture -> capture.freeze(drives)).toList();
            Freeze.fix(freezes, () -> onEach(all, Capture::atTheInstant, () -> {}));
            Instant instant = Instant.now();
            progress.begin(all.stream().mapToLong(Capture::sourceBytes).sum());
            onEach(all, capture -> capture.finish(progress), progress::cancel);
            return instant;
        } finally {
            all.forEach(Capture::close);
            places.release(all.size());
        }
    }

    /** Waits for every one, since their images may not be closed under them, and throws the first failure. */
    private void onEach(List<Capture> all, Consumer<Capture> step, Runnable onFailure) {
        CompletableFuture<Void> firstFailure = new CompletableFuture<>();
        CompletableFuture.allOf(all.stream()
                        .map(capture -> CompletableFuture.runAsync(() -> step.accept(capture), threads)
                                .exceptionally(failure -> {
                                    firstFailure.completeExceptionally(failure.getCause());
                                    onFailure.run();
                                    return null;
                                }))
                        .toArray(CompletableFuture[]::new))
                .join();
        Futures.rethrow(firstFailure);
    }
}
