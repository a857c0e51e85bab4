package io.nvmeof.pool;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.reactor.Workers;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads back what the pools hold. */
public final class PoolSurvey {
    private static final long REFRESH_NANOS = TimeUnit.SECONDS.toNanos(10);

    /**
     * @param state available or unavailable
     * @param capacityBytes null, like {@code freeBytes}, if the pool does not tell
     * @param provisionedBytes the sum of its volumes' sizes
     */
    public record OfPool(
            String state,
            @Nullable String reason,
            @Nullable String path,
            @Nullable Long capacityBytes,
            @Nullable Long freeBytes,
            long provisionedBytes,
            long volumes,
            @Nullable String file) {}

    /**
     * @param state ready, missing or unavailable; or copying or failed, by its job
     * @param usedBy null for a snapshot
     */
    public record OfImage(
            String state,
            @Nullable String reason,
            @Nullable Long sizeBytes,
            @Nullable Long allocatedBytes,
            @Nullable String path,
            @Nullable List<User> usedBy,
            @Nullable Copied progress,
            @Nullable String file) {
        public OfImage during(String newState, @Nullable String why, @Nullable Copied copied) {
            return new OfImage(newState, why, sizeBytes, allocatedBytes, path, usedBy, copied, file);
        }
    }

    public record User(String subsystem, int nsid, boolean enabled) {}

    public record Copied(long copiedBytes, long totalBytes) {}

    private record Look(
            String state,
            @Nullable String reason,
            @Nullable Long sizeBytes,
            @Nullable Long allocatedBytes) {}

    private final Volumes volumes;
    private final Executor thread = Workers.upTo(1, "nvmeof-pools");
    private final AtomicBoolean refreshing = new AtomicBoolean();
    private volatile Map<String, OfPool> recent = Map.of();
    private volatile Pools surveyed = Pools.NONE;
    private volatile long surveyedNanos;

    public PoolSurvey(Volumes volumes) {
        this.volumes = volumes;
    }

    /** Asks the pool, and waits for no longer than a disk may be silent. */
    public OfPool of(PoolConfig pool, Pools pools) {
        long provisioned = (long) Overcommitment.provisionedBytes(pool.name(), pools);
        long count = pools.volumes().values().stream()
                .filter(volume -> volume.pool().equals(pool.name()))
                .count();
        try {
            Optional<Pool.Space> space = volumes.space(pool);
            return new OfPool(
                    "available",
                    null,
                    pool.path(),
                    space.map(Pool.Space::capacityBytes).orElse(null),
                    space.map(Pool.Space::freeBytes).orElse(null),
                    provisioned,
                    count,
                    pool.file());
        } catch (ConfigException e) {
            return new OfPool("unavailable", e.problem(), pool.path(), null, null, provisioned, count, pool.file());
        }
    }

    /** By name, as they were a few seconds ago. It never waits. */
    public Map<String, OfPool> recent() {
        return recent;
    }

    /** Has {@link #recent} brought up to date, if that is due. It never waits. */
    public void tend() {
        Pools pools = volumes.stored.get().pools();
        if ((!pools.equals(surveyed) || System.nanoTime() - surveyedNanos > REFRESH_NANOS)
                && refreshing.compareAndSet(false, true)) {
            surveyed = pools;
            surveyedNanos = System.nanoTime();
            var _ = CompletableFuture.runAsync(
                            () -> recent = pools.byName().values().stream()
                                    .collect(Collectors.toMap(PoolConfig::name, pool -> of(pool, pools))),
                            thread)
                    .whenComplete((_, _) -> refreshing.set(false));
        }
    }

    /** Asks the pools. One that does not answer makes only its own images unavailable. */
    public Map<ImageKey, OfImage> of(List<ImageKey> keys, Configuration config) {
        Pools pools = config.pools();
        Map<Path, List<NamespaceKey>> users = config.usersByPath();
        Map<ImageKey, OfImage> statuses = new HashMap<>();
        keys.stream()
                .collect(Collectors.groupingBy(key -> pools.volume(key.volume()).pool()))
                .values()
                .forEach(ofOnePool -> {
                    Iterator<Look> looks = looksAt(ofOnePool, pools).iterator();
                    for (ImageKey key : ofOnePool) {
                        Look look = looks.next();
                        Path path = pools.pathOf(key);
                        List<User> usedBy = users.getOrDefault(path, List.of()).stream()
                                .map(user -> new User(
                                        user.nqn(),
                                        user.nsid(),
                                        requireNonNull(config.namespace(user)).enabled()))
                                .toList();
                        boolean isVolume = key.snapshot() == null;
                        statuses.put(
                                key,
                                new OfImage(
                                        look.state,
                                        look.reason,
                                        look.sizeBytes,
                                        look.allocatedBytes,
                                        path.isAbsolute() ? path.toString() : null,
                                        isVolume ? usedBy : null,
                                        null,
                                        isVolume ? pools.volume(key.volume()).file() : null));
                    }
                });
        return statuses;
    }

    private List<Look> looksAt(List<ImageKey> keys, Pools pools) {
        try {
            return volumes.onEach(
                    keys, pools, slot -> lookAt(slot, keys.size() == 1 || slot.pool() instanceof FolderPool));
        } catch (ConfigException e) {
            return Collections.nCopies(keys.size(), new Look("unavailable", e.problem(), null, null));
        }
    }

    /** @param counted whether to add up its space, for which Ceph has to go through all of an image's objects */
    private static Look lookAt(Slot slot, boolean counted) {
        try {
            return slot.find()
                    .map(facts -> new Look(
                            "ready",
                            null,
                            facts.sizeBytes(),
                            counted ? slot.pool().allocatedBytes(slot.image()) : null))
                    .orElseGet(() -> new Look("missing", "there is no " + slot.image(), null, null));
        } catch (ConfigException e) {
            return new Look("unavailable", e.problem(), null, null);
        }
    }
}
