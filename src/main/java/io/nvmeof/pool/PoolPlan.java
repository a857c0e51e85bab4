package io.nvmeof.pool;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.edit.Proposal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a change of the configuration asks of the pools.
 *
 * @param pools those that are new or changed
 * @param added a volume comes before its snapshots
 * @param moved the volumes whose pool has another folder now
 * @param removed a volume comes before its snapshots
 */
record PoolPlan(
        List<PoolConfig> pools,
        List<ImageKey> added,
        Map<ImageKey, Long> grown,
        List<ImageKey> moved,
        List<ImageKey> removed) {
    static PoolPlan of(Proposal proposal) {
        Pools before = proposal.before().pools();
        Pools after = proposal.after().pools();
        List<PoolConfig> pools = after.byName().values().stream()
                .filter(pool -> !pool.equals(before.byName().get(pool.name())))
                .toList();
        PoolPlan plan = new PoolPlan(pools, new ArrayList<>(), new HashMap<>(), new ArrayList<>(), new ArrayList<>());
        for (String name : after.volumesUnlike(before)) {
            VolumeConfig old = before.volumes().get(name);
            VolumeConfig next = after.volumes().get(name);
            plan.added.addAll(keysNotIn(before, next));
            plan.removed.addAll(keysNotIn(after, old));
            if (old != null && next != null && next.size() > old.size()) {
                plan.grown.put(next.key(), next.size());
            }
        }
        if (!pools.isEmpty()) {
            before.volumes().values().stream()
                    .map(VolumeConfig::key)
                    .filter(key -> after.has(key) && !before.pathOf(key).equals(after.pathOf(key)))
                    .forEach(plan.moved::add);
        }
        return plan;
    }

    private static List<ImageKey> keysNotIn(Pools other, @Nullable VolumeConfig volume) {
        return volume == null
                ? List.of()
                : volume.keys().filter(key -> !other.has(key)).toList().reversed();
    }

    Stream<ImageKey> keys() {
        return Stream.of(added, grown.keySet(), moved, removed).flatMap(Collection::stream);
    }

    boolean isEmpty() {
        return pools.isEmpty() && keys().findAny().isEmpty();
    }
}
