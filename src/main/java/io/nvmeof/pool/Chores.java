package io.nvmeof.pool;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.store.Chore;
import io.nvmeof.config.store.Chore.Image;
import io.nvmeof.config.store.ChoreFile;
import io.nvmeof.drive.DiskWork;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.Futures;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.reactor.Workers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Keeps each {@link Chore} in the state folder from before the work that needs it until it is done. Any thread. */
final class Chores {
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(5);

    /** Longer than Ceph counts a client that has died. An image that is still in use after this is somebody's. */
    private static final int TRIES_WHILE_IN_USE = 24;

    private static final class Entry {
        final Chore chore;
        int failures;

        Entry(Chore chore) {
            this.chore = chore;
        }
    }

    private final ChoreFile file;
    private final Drives drives;
    private final Supplier<Configuration> stored;
    private final EventSink events;
    private final Executor sweepers = Workers.upTo(Limits.POOLS, "nvmeof-chores");
    private final Object writing = new Object();
    private final Set<Entry> entries = new LinkedHashSet<>();
    private boolean unsaved;

    Chores(ChoreFile file, Drives drives, Supplier<Configuration> stored, EventSink events) {
        this.file = file;
        this.drives = drives;
        this.stored = stored;
        this.events = events;
    }

    /** Takes up what an earlier process left, and completes once each chore has been tried. */
    CompletableFuture<Void> resume() {
        List<Entry> left = file.load().stream().map(Entry::new).toList();
        synchronized (this) {
            entries.addAll(left);
        }
        return CompletableFuture.allOf(byVolume(left).stream()
                .map(some -> CompletableFuture.runAsync(() -> sweep(some), sweepers))
                .toArray(CompletableFuture[]::new));
    }

    synchronized boolean isReplacing(String volume) {
        return entries.stream()
                .anyMatch(entry -> entry.chore.kind() == Chore.Kind.REPLACE
                        && entry.chore.key().volume().equals(volume));
    }

    /** The chores of one piece of work, which one thread at a time uses. Closing it does them. */
    final class Batch implements AutoCloseable {
        private final List<Entry> own = new ArrayList<>();

        /** Returns once they are durable. */
        void add(List<Chore> chores) {
            synchronized (Chores.this) {
                chores.stream().map(Entry::new).forEach(own::add);
                unsaved |= entries.addAll(own);
            }
            try {
                save();
            } catch (IOException e) {
                throw ConfigException.notStored(
                        "cannot write to the state folder, so nothing was changed: " + IoErrors.reason(e));
            }
        }

        /** Does them all, and throws the first failure. What has failed is tried again in the background. */
        void settle() {
            List<Entry> due = List.copyOf(own);
            own.clear();
            List<RuntimeException> failures = byVolume(due).stream()
                    .flatMap(some -> attempt(some).stream())
                    .toList();
            saveIfPossible();
            if (!failures.isEmpty()) {
                throw failures.getFirst();
            }
        }

        @Override
        public void close() {
            try {
                settle();
            } catch (ConfigException retried) {
                // The work has a failure of its own to report, or has no caller left.
            }
        }
    }

    /** A volume's chores are done in the reverse of their order, so that each finds what it needs. */
    private static Collection<List<Entry>> byVolume(List<Entry> all) {
        return all.reversed().stream()
                .collect(Collectors.groupingBy(
                        entry -> entry.chore.key().volume(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private Optional<RuntimeException> attempt(List<Entry> due) {
        for (int i = 0; i < due.size(); i++) {
            Entry entry = due.get(i);
            try {
                perform(entry.chore);
                drop(entry);
            } catch (RuntimeException e) {
                onFailure(entry, e);
                retrySoon(due.subList(i, due.size()));
                return Optional.of(e);
            }
        }
        return Optional.empty();
    }

    private void onFailure(Entry entry, RuntimeException failure) {
        boolean inUse = failure instanceof ConfigException refusal && refusal.kind() == ConfigException.Kind.IN_USE;
        if (++entry.failures >= TRIES_WHILE_IN_USE && inUse && entry.chore.kind() == Chore.Kind.REMOVE) {
            drop(entry);
            report(entry, "is left in its pool", failure);
        } else if (entry.failures == 1) {
            report(entry, "is not in order yet, and is tried again", failure);
        }
    }

    private void report(Entry entry, String what, RuntimeException cause) {
        events.emit(new Event(
                EventType.VOLUME_ERROR,
                entry.chore.key().label(),
                entry.chore.image() + " " + what + ": " + cause.getMessage()));
    }

    private void retrySoon(List<Entry> rest) {
        CompletableFuture.delayedExecutor(BETWEEN_TRIES.toMillis(), TimeUnit.MILLISECONDS, sweepers)
                .execute(() -> sweep(rest));
    }

    private void sweep(List<Entry> some) {
        List<Entry> due;
        synchronized (this) {
            due = some.stream().filter(entries::contains).toList();
        }
        try {
            drives.claims().run(claim -> {
                claim.take(due.stream()
                        .map(entry -> entry.chore)
                        .filter(chore -> chore.kind() != Chore.Kind.DISCARD)
                        .map(Chore::key)
                        .toList());
                return attempt(due);
            });
        } catch (ConfigException stillClaimed) {
            retrySoon(due);
        }
        saveIfPossible();
    }

    private void perform(Chore chore) {
        Configuration config = stored.get();
        Pool pool = Pool.of(withPresentKey(chore.pool(), config), drives);
        Image image = chore.image();
        boolean listed = config.pools().has(chore.key())
                && Pool.imageOf(chore.key(), config.pools()).equals(image);
        switch (chore.kind()) {
            case DISCARD -> onDisk(chore, () -> pool.remove(image, null));
            case REMOVE -> {
                if (!listed) {
                    onDisk(chore, () -> pool.remove(image, chore.id()));
                }
            }
            case GROW -> {
                if (listed) {
                    onDisk(chore, () -> {
                        if (pool.find(image)
                                .filter(facts -> facts.id().equals(chore.id()))
                                .isPresent()) {
                            pool.grow(
                                    image,
                                    config.pools().volume(chore.key().volume()).size());
                        }
                    });
                    Futures.await(drives.followSize(config.pools().pathOf(chore.key())), DiskWork.PATIENCE);
                }
            }
            case REPLACE -> {
                if (pool.finishReplacement(image, requireNonNull(chore.source()), requireNonNull(chore.id()))
                        && listed) {
                    vouchFor(config.pools().pathOf(chore.key()), config);
                }
            }
        }
    }

    private static PoolConfig withPresentKey(PoolConfig noted, Configuration config) {
        PoolConfig now = config.pools().byName().get(noted.name());
        return now != null
                        && now.ceph() != null
                        && noted.ceph() != null
                        && now.ceph().pool().equals(noted.ceph().pool())
                ? now
                : noted;
    }

    private void onDisk(Chore chore, Runnable work) {
        drives.work().forEach(List.of(chore), each -> Slot.pathOf(each.pool(), each.image()), _ -> work.run());
    }

    /** The namespaces that have the volume now keep their identity. One that had it earlier does not get it back unasked. */
    private void vouchFor(Path path, Configuration config) {
        for (NamespaceKey key : config.usersByPath().getOrDefault(path, List.of())) {
            drives.identities().replaced(Disk.of(key, requireNonNull(config.namespace(key))));
        }
        try {
            drives.ledger().save();
        } catch (IOException e) {
            throw ConfigException.notStored("cannot write to the state folder: " + IoErrors.reason(e));
        }
    }

    private synchronized void drop(Entry entry) {
        unsaved |= entries.remove(entry);
    }

    /** Callers side by side share one write. */
    private void save() throws IOException {
        synchronized (writing) {
            List<Chore> all;
            synchronized (this) {
                if (!unsaved) {
                    return;
                }
                unsaved = false;
                all = entries.stream().map(entry -> entry.chore).toList();
            }
            try {
                file.save(all);
            } catch (IOException e) {
                synchronized (this) {
                    unsaved = true;
                }
                throw e;
            }
        }
    }

    private void saveIfPossible() {
        try {
            save();
        } catch (IOException savedBeforeTheNextWork) {
            // A chore that is done may be done again.
        }
    }
}
