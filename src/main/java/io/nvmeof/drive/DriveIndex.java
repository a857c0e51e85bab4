package io.nvmeof.drive;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.NamespaceKey;
import io.nvmeof.storage.WriteGuard;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.pcollections.ConsPStack;
import org.pcollections.PStack;

/** The drives, by their namespaces and by what their backends go by, and the guards on those. Any thread. */
final class DriveIndex {
    private final Map<NamespaceKey, Drive> byKey = new ConcurrentHashMap<>();
    private final Map<Drive, List<Object>> names = new HashMap<>();
    private final Map<Object, Set<Drive>> byName = new HashMap<>();
    private final Map<Object, PStack<WriteGuard>> guards = new ConcurrentHashMap<>();

    /** The guards on the backends that have these names. */
    List<WriteGuard> guardsOn(List<Object> storageNames) {
        return guards.isEmpty()
                ? List.of()
                : storageNames.stream()
                        .flatMap(name -> guards.getOrDefault(name, ConsPStack.empty()).stream())
                        .toList();
    }

    void addGuard(Object name, WriteGuard guard) {
        guards.compute(name, (_, all) -> (all == null ? ConsPStack.<WriteGuard>empty() : all).plus(guard));
    }

    void removeGuard(Object name, WriteGuard guard) {
        guards.computeIfPresent(name, (_, all) -> all.minus(guard).isEmpty() ? null : all.minus(guard));
    }

    @Nullable
    Drive get(NamespaceKey key) {
        return byKey.get(key);
    }

    Collection<Drive> all() {
        return byKey.values();
    }

    /** Those with this among their {@link Drive#storageNames}. */
    synchronized List<Drive> named(Object name) {
        return List.copyOf(byName.getOrDefault(name, Set.of()));
    }

    /** It takes the place of the drive that its namespace had. */
    synchronized void add(Drive drive) {
        unlist(byKey.put(drive.disk().key(), drive));
        list(drive);
    }

    synchronized void remove(NamespaceKey key) {
        unlist(byKey.remove(key));
    }

    /** Its names may have changed. */
    synchronized void follow(Drive drive) {
        if (names.containsKey(drive)) {
            unlist(drive);
            list(drive);
        }
    }

    private void list(Drive drive) {
        List<Object> now = List.copyOf(drive.storageNames());
        names.put(drive, now);
        now.forEach(
                name -> byName.computeIfAbsent(name, _ -> HashSet.newHashSet(1)).add(drive));
    }

    private void unlist(@Nullable Drive drive) {
        if (drive != null) {
            for (Object name : requireNonNull(names.remove(drive))) {
                byName.computeIfPresent(name, (_, users) -> users.remove(drive) && users.isEmpty() ? null : users);
            }
        }
    }
}
