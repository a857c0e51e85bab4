package io.nvmeof.drive.identity;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.store.DiskFile;
import io.nvmeof.config.store.DiskFile.Place;
import io.nvmeof.config.store.DiskFile.Step;
import io.nvmeof.config.store.DiskRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is known of disks and storage roots, and its way into the state folder. Any thread. */
public final class DiskLedger {
    /** Enough for a whole configuration that is briefly absent. */
    public static final int MAX_FORMER_DISKS = Limits.NAMESPACES;

    private static final int MOST_STEPS = 1024;

    /** A change to one disk's record. It is a function, so that it keeps a fault that is noted meanwhile. */
    public record Edit(List<String> names, Function<@Nullable DiskRecord, DiskRecord> change) {}

    private final DiskFile file;
    private final Object writing = new Object();
    private final DiskIndex disks;
    private final Map<Path, Place> places = new TreeMap<>();
    private List<Edit> staged = List.of();
    private boolean unsaved;

    /** What leads from the file's records to {@link #disks}; null if the file must be written whole. */
    private @Nullable List<Step> steps;

    DiskLedger(DiskFile file) {
        this.file = file;
        disks = new DiskIndex(List.of());
        file.load().ifPresent(content -> {
            content.document().disks().forEach(disks::put);
            content.amendments().forEach(amendment -> amendment.steps().forEach(disks::take));
            if (file.isCopy(content.document())) {
                disks.all()
                        .forEach(record ->
                                disks.put(record.with(record.evidence().asCopied())));
                unsaved = true;
            } else {
                content.document().places().forEach(place -> places.put(Path.of(place.path()), place));
            }
        });
        file.markedFaults().forEach((name, faults) -> update(List.of(name), record -> record.with(faults)));
    }

    synchronized @Nullable DiskRecord find(List<String> names) {
        return disks.find(names);
    }

    /** See {@link DiskIndex#at}. */
    synchronized List<DiskRecord> at(Object place) {
        return disks.at(place);
    }

    /** The one that changed last comes last. */
    public synchronized List<DiskRecord> all() {
        return disks.all();
    }

    /** Changes a record, if there is one. It is durable after {@link #save}. */
    synchronized void update(List<String> names, UnaryOperator<DiskRecord> change) {
        DiskRecord old = disks.find(names);
        if (old != null) {
            apply(new Edit(names, _ -> change.apply(old)), disks).ifPresent(this::noteUnsaved);
        }
    }

    public synchronized void forget(List<String> names) {
        disks.remove(names);
        noteUnsaved(new Step(names, null));
    }

    private void noteUnsaved(Step step) {
        unsaved = true;
        note(step);
    }

    private void note(Step step) {
        if (steps != null && steps.size() < MOST_STEPS) {
            steps.add(step);
        } else {
            steps = null;
        }
    }

    private void saveWholeIf(boolean needed) {
        if (needed) {
            unsaved = true;
            steps = null;
        }
    }

    synchronized @Nullable Place place(Path folder) {
        return places.get(folder);
    }

    synchronized void put(Place place) {
        saveWholeIf(!place.equals(places.put(Path.of(place.path()), place)));
    }

    synchronized void forgetPlaces(Path root) {
        saveWholeIf(places.keySet().removeIf(folder -> folder.startsWith(root)));
    }

    /** From now on {@link #save} writes these edits too, though no reader sees them before {@link #commit}. */
    public synchronized void stage(List<Edit> edits) {
        staged = edits;
        for (Edit edit : edits) {
            DiskRecord old = disks.find(edit.names());
            unsaved |= !edit.change().apply(old).equals(old);
        }
    }

    public synchronized void commit(Configuration config) {
        staged.forEach(edit -> apply(edit, disks).ifPresent(this::note));
        staged = List.of();
        if (disks.size() > MAX_FORMER_DISKS) {
            List<DiskRecord> former =
                    disks.all().stream().filter(disk -> !isIn(config, disk)).toList();
            former.stream().limit(Math.max(0, former.size() - MAX_FORMER_DISKS)).forEach(disk -> forget(disk.names()));
        }
    }

    public synchronized void abort() {
        saveWholeIf(!staged.isEmpty());
        staged = List.of();
    }

    private static boolean isIn(Configuration config, DiskRecord disk) {
        NamespaceConfig namespace = config.namespace(disk.key());
        return namespace != null && namespace.identifiers().equals(disk.identifiers());
    }

    /** Returns what it has changed. */
    private static Optional<Step> apply(Edit edit, DiskIndex index) {
        DiskRecord old = index.find(edit.names());
        DiskRecord next = edit.change().apply(old);
        if (next.equals(old)) {
            return Optional.empty();
        }
        index.put(next);
        return Optional.of(new Step(null, next));
    }

    /** A disk often fails because its file system is full, and the state folder may lie in the same one. */
    void saveFaultsOf(List<String> names) {
        synchronized (writing) {
            try {
                save();
            } catch (IOException retriedByUpkeep) {
                Optional.ofNullable(find(names)).ifPresent(file::markFaults);
            }
        }
    }

    /** Returns once all that was known at the call is durable. Callers side by side share one write. */
    public void save() throws IOException {
        synchronized (writing) {
            try {
                List<Step> amendment;
                synchronized (this) {
                    if (!unsaved) {
                        return;
                    }
                    unsaved = false;
                    noteStaged();
                    amendment = steps;
                    steps = new ArrayList<>();
                }
                if (amendment == null || !file.amend(amendment)) {
                    saveWhole();
                }
            } catch (IOException | RuntimeException e) {
                synchronized (this) {
                    saveWholeIf(true);
                }
                throw e;
            }
        }
    }

    private void noteStaged() {
        DiskIndex touched = new DiskIndex(staged.stream()
                .flatMap(edit -> edit.names().stream())
                .flatMap(name -> Stream.ofNullable(disks.find(List.of(name))))
                .toList());
        staged.forEach(edit -> apply(edit, touched).ifPresent(this::note));
    }

    private void saveWhole() throws IOException {
        List<Place> savedPlaces;
        DiskIndex saved;
        synchronized (this) {
            unsaved = false;
            steps = new ArrayList<>();
            savedPlaces = List.copyOf(places.values());
            saved = new DiskIndex(disks.all());
            staged.forEach(edit -> apply(edit, saved));
        }
        file.save(savedPlaces, saved.all());
    }
}
