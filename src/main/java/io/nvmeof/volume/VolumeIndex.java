package io.nvmeof.volume;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.NamespaceKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The volumes, by their namespaces and by what their backends go by. Any thread. */
final class VolumeIndex {
    private final Map<NamespaceKey, Volume> byKey = new ConcurrentHashMap<>();
    private final Map<Volume, List<Object>> names = new HashMap<>();
    private final Map<Object, Set<Volume>> byName = new HashMap<>();

    @Nullable
    Volume get(NamespaceKey key) {
        return byKey.get(key);
    }

    Collection<Volume> all() {
        return byKey.values();
    }

    /** Those with this among their {@link Volume#storageNames}. */
    synchronized List<Volume> named(Object name) {
        return List.copyOf(byName.getOrDefault(name, Set.of()));
    }

    /** It takes the place of the volume that its namespace had. */
    synchronized void add(Volume volume) {
        unlist(byKey.put(volume.disk().key(), volume));
        list(volume);
    }

    synchronized void remove(NamespaceKey key) {
        unlist(byKey.remove(key));
    }

    /** Its names may have changed. */
    synchronized void follow(Volume volume) {
        if (names.containsKey(volume)) {
            unlist(volume);
            list(volume);
        }
    }

    private void list(Volume volume) {
        List<Object> now = List.copyOf(volume.storageNames());
        names.put(volume, now);
        now.forEach(
                name -> byName.computeIfAbsent(name, _ -> HashSet.newHashSet(1)).add(volume));
    }

    private void unlist(@Nullable Volume volume) {
        if (volume != null) {
            for (Object name : requireNonNull(names.remove(volume))) {
                byName.computeIfPresent(name, (_, users) -> users.remove(volume) && users.isEmpty() ? null : users);
            }
        }
    }
}
