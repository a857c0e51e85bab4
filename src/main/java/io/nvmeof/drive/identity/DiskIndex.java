package io.nvmeof.drive.identity;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.store.DiskFile;
import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.config.store.Inode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records of disks, found by any of their names. No two share a name. Not for several threads. */
final class DiskIndex {
    private final Map<String, DiskRecord> byFirstName = new LinkedHashMap<>();
    private final Map<String, DiskRecord> byName = new HashMap<>();

    /** Each record under its path, and under its {@link #placeOf}. */
    private final Map<Object, List<DiskRecord>> byPlace = new HashMap<>();

    DiskIndex(List<DiskRecord> records) {
        records.forEach(this::put);
    }

    /** The one that changed last comes last. */
    List<DiskRecord> all() {
        return List.copyOf(byFirstName.values());
    }

    int size() {
        return byFirstName.size();
    }

    @Nullable
    DiskRecord find(List<String> names) {
        for (String name : names) {
            DiskRecord record = byName.get(name);
            if (record != null) {
                return record;
            }
        }
        return null;
    }

    /** The records at a path or a {@link #placeOf}. The one that changed last comes last. */
    List<DiskRecord> at(Object place) {
        return List.copyOf(byPlace.getOrDefault(place, List.of()));
    }

    static Object placeOf(@Nullable String deviceId, Inode inode, String path) {
        if (deviceId != null) {
            return List.of(deviceId);
        }
        // Numbers alone repeat from one file system to the next.
        return inode.birthNanos() == 0 || inode.number() == 0 ? List.of(path, inode) : inode;
    }

    private static List<Object> placesOf(DiskRecord record) {
        Inode inode = record.evidence().inode();
        return inode == null
                ? List.of(record.path())
                : List.of(record.path(), placeOf(record.deviceId(), inode, record.path()));
    }

    void take(DiskFile.Step step) {
        if (step.forget() != null) {
            remove(step.forget());
        } else {
            put(requireNonNull(step.disk()));
        }
    }

    void put(DiskRecord record) {
        List<String> names = record.names();
        remove(names);
        byFirstName.put(names.getFirst(), record);
        names.forEach(name -> byName.put(name, record));
        placesOf(record)
                .forEach(place ->
                        byPlace.computeIfAbsent(place, _ -> new ArrayList<>(1)).add(record));
    }

    void remove(List<String> names) {
        for (DiskRecord record = find(names); record != null; record = find(names)) {
            byFirstName.remove(record.names().getFirst());
            record.names().forEach(byName::remove);
            for (Object place : placesOf(record)) {
                List<DiskRecord> there = requireNonNull(byPlace.get(place));
                there.remove(record);
                if (there.isEmpty()) {
                    byPlace.remove(place);
                }
            }
        }
    }
}
