package io.nvmeof.control;

import io.nvmeof.config.Identifiers;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.ReservationFiles;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.drive.identity.DiskLedger;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.reservation.ReservationState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Gives each namespace its reservations, and writes the persistent ones, in order, on a thread of its own. */
final class ReservationRecords {
    private final ReservationFiles files;
    private final EventSink events;
    private final Executor writer = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("nvmeof-reservations").daemon().factory());

    /** The files that were there at the start, and that no namespace has asked for yet. */
    private final Set<Path> unclaimed;

    private final SequencedMap<Path, Entry> parked = new LinkedHashMap<>();

    ReservationRecords(ReservationFiles files, EventSink events) {
        this.files = files;
        this.events = events;
        unclaimed = new HashSet<>(files.list());
    }

    Entry open(NamespaceKey key, Identifiers identifiers) {
        Entry kept = parked.isEmpty() ? null : parked.remove(files.fileOf(key, identifiers));
        return kept == null ? new Entry(key, identifiers) : kept;
    }

    /** Keeps the reservations of a disk that has left the configuration, for its return. */
    CompletableFuture<Void> park(Entry entry) {
        if (entry.reservations.state().keys().isEmpty() && entry.damage == null) {
            return entry.delete();
        }
        parked.put(entry.file(), entry);
        return parked.size() > DiskLedger.MAX_FORMER_DISKS
                ? parked.pollFirstEntry().getValue().delete()
                : CompletableFuture.completedFuture(null);
    }

    /** Deletes the files that belong to no disk which may return. */
    CompletableFuture<Void> deleteUnclaimed(List<DiskRecord> disks) {
        Set<Path> orphans = new HashSet<>(unclaimed);
        if (!orphans.isEmpty()) {
            disks.forEach(disk -> orphans.remove(files.fileOf(disk.key(), disk.identifiers())));
        }
        unclaimed.removeAll(orphans);
        return CompletableFuture.allOf(orphans.stream()
                .map(file -> write(file, () -> files.delete(file)))
                .toArray(CompletableFuture[]::new));
    }

    private interface Write {
        void run() throws IOException;
    }

    private CompletableFuture<Void> write(Path file, Write write) {
        Runnable reporting = () -> {
            try {
                write.run();
            } catch (IOException e) {
                String why = "cannot store reservations: " + IoErrors.reason(e);
                events.emit(new Event(EventType.STORAGE_ERROR, file.toString(), why));
                throw new UncheckedIOException(e);
            }
        };
        return CompletableFuture.runAsync(reporting, writer);
    }

    /** The reservations of one disk. They outlive its {@link Drive}s, and end when it is deleted or its identity changes. */
    final class Entry {
        private final NamespaceKey key;
        private final Identifiers identifiers;
        private final Reservations reservations;
        private volatile @Nullable String damage;
        private volatile boolean mayHaveFile;
        private volatile boolean deleted;

        private Entry(NamespaceKey key, Identifiers identifiers) {
            this.key = key;
            this.identifiers = identifiers;
            ReservationState state = ReservationState.NONE;
            if (!unclaimed.isEmpty() && unclaimed.remove(file())) {
                mayHaveFile = true;
                try {
                    state = files.load(file());
                } catch (ConfigException e) {
                    damage = "its reservations are not known: " + e.getMessage();
                }
            }
            reservations = new Reservations(state, this::save);
        }

        private Path file() {
            return files.fileOf(key, identifiers);
        }

        Reservations reservations() {
            return reservations;
        }

        /** Why the stored reservations cannot be read. Serving the namespace then would let a fenced host write. */
        @Nullable
        String damage() {
            return damage;
        }

        /** Looks whether an operator has deleted a damaged file. */
        void recheck() {
            if (damage != null && Files.notExists(file(), LinkOption.NOFOLLOW_LINKS)) {
                damage = null;
            }
        }

        CompletableFuture<Void> save(ReservationState state) {
            mayHaveFile = true;
            Path file = file();
            return write(file, () -> {
                if (deleted) {
                    return;
                }
                if (damage != null) {
                    throw new IOException("the file is damaged, and is left as it is");
                }
                if (state.persistent()) {
                    files.save(file, key, state);
                } else {
                    files.delete(file);
                }
            });
        }

        CompletableFuture<Void> delete() {
            deleted = true;
            return mayHaveFile ? write(file(), () -> files.delete(file())) : CompletableFuture.completedFuture(null);
        }
    }
}
