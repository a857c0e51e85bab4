package io.nvmeof.volume.identity;

import io.nvmeof.config.store.DiskRecord;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records of disks, found by any of their names. No two share a name. Not for several threads. */
final class DiskIndex {
    private final Map<String, DiskRecord> byFirstName = new LinkedHashMap<>();
    private final Map<String, DiskRecord> byName = new HashMap<>();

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

    void put(DiskRecord record) {
        List<String> names = record.names();
        remove(names);
        byFirstName.put(names.getFirst(), record);
        names.forEach(name -> byName.put(name, record));
    }

    void remove(List<String> names) {
        for (DiskRecord record = find(names); record != null; record = find(names)) {
            byFirstName.remove(record.names().getFirst());
            record.names().forEach(byName::remove);
        }
    }
}
