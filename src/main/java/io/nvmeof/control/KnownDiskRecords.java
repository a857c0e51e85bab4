package io.nvmeof.control;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.KnownDisksFile;
import io.nvmeof.core.catalog.KnownDisks;
import io.nvmeof.drive.Futures;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Carries the target's {@link KnownDisks} over a restart. It writes them on a thread of its own, soon after they change. */
final class KnownDiskRecords {
    /** Hosts connect, and namespaces are made, in bursts. */
    private static final Duration GATHERING = Duration.ofMillis(100);

    private static final Duration RETRY = Duration.ofSeconds(5);
    private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);

    private final KnownDisks disks;
    private final KnownDisksFile file;

    private final boolean found;
    private final AtomicBoolean unsaved = new AtomicBoolean();
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final ScheduledThreadPoolExecutor writer = new ScheduledThreadPoolExecutor(
            1,
            Thread.ofPlatform().name("nvmeof-known-disks").daemon().factory(),
            new ThreadPoolExecutor.DiscardPolicy());

    /** Refuses a file that is damaged or newer. */
    KnownDiskRecords(KnownDisks disks, KnownDisksFile file) {
        this.disks = disks;
        this.file = file;

        Optional<KnownDisks.Snapshot> stored =
                file.load().map(content -> new KnownDisks.Snapshot(content.ids(), content.hosts()));
        found = stored.isPresent();
        writer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        // Or a reactor would start it.
        writer.prestartCoreThread();
        disks.restore(stored.orElse(new KnownDisks.Snapshot(List.of(), List.of())), () -> {
            unsaved.set(true);
            saveAfter(GATHERING);
        });
    }

    /** The stored configuration's namespaces are made. */
    void onRestored() {
        if (!found) {
            disks.assumeAnyHostHasThem();
        }
    }

    /** Returns once all that is known is durable. It must be before a disk leaves the stored configuration. */
    void saveOrRefuse() {
        try {
            save();
        } catch (IOException e) {
            throw ConfigException.notStored(
                    "cannot store which disks the hosts know, so nothing was changed: " + IoErrors.reason(e));
        }
    }

    private synchronized void save() throws IOException {
        if (unsaved.getAndSet(false)) {
            try {
                KnownDisks.Snapshot news = disks.takeNews().orElse(null);
                // After a failure the file takes no amendment, so the news that it lost are in the snapshot.
                if (news == null || !file.amend(news.ids(), news.hosts())) {
                    KnownDisks.Snapshot snapshot = disks.snapshot();
                    file.save(snapshot.ids(), snapshot.hosts());
                }
            } catch (IOException | RuntimeException e) {
                unsaved.set(true);
                throw e;
            }
        }
    }

    private void saveAfter(Duration delay) {
        if (scheduled.compareAndSet(false, true)) {
            var _ = writer.schedule(this::saveOrRetry, delay.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void saveOrRetry() {
        scheduled.set(false);
        try {
            save();
        } catch (IOException reportedByTheStateFolder) {
            saveAfter(RETRY);
        }
    }

    /** Writes for the last time. */
    void close() {
        if (!writer.isShutdown()) {
            Futures.await(writer.submit(this::saveOrRetry), CLOSE_PATIENCE);
            writer.shutdown();
        }
    }
}
