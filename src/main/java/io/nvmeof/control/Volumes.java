package io.nvmeof.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.StorageRoots;
import io.nvmeof.events.EventSink;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.target.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The volume of every configured namespace, and the target that serves them. One thread at a time changes it. */
final class Volumes {
    /** A killed process holds its backends until the kernel has ended its last write. */
    private static final Duration START_PATIENCE = Duration.ofSeconds(5);

    private static final Duration START_POLL = Duration.ofMillis(100);

    /**
     * The end of a change.
     *
     * @param inForce no command starts under the old rules
     * @param settled old backends are closed and handed-over ones are open, which a hung disk prevents
     */
    record Commit(CompletableFuture<Void> inForce, List<CompletableFuture<Void>> settled) {}

    private final Target target;
    private final Backends backends;
    private final ReservationRecords records;
    private final EventSink events;
    private final Map<NamespaceKey, Volume> volumes = new ConcurrentHashMap<>();
    private final CatalogPublisher catalog;

    Volumes(Target target, Backends backends, ReservationRecords records, EventSink events) {
        this.records = records;
        this.target = target;
        this.backends = backends;
        this.events = events;
        catalog = new CatalogPublisher(target, volumes);
    }

    Collection<Volume> all() {
        return volumes.values();
    }

    @Nullable
    Volume get(NamespaceKey key) {
        return volumes.get(key);
    }

    /** Opens what a stored configuration names. A backend that fails or hangs is left to {@link #tend}. */
    CompletableFuture<Void> restore(Configuration config) {
        StorageRoots.View roots = backends.roots().view();
        CompletableFuture<Void> now = CompletableFuture.completedFuture(null);
        List<CompletableFuture<Void>> openings = new ArrayList<>();
        config.forEachNamespace((key, namespace) -> {
            Volume volume =
                    new Volume(key, namespace, records.open(key, namespace.identifiers()), target, backends, events);
            volumes.put(key, volume);
            if (namespace.enabled()) {
                openings.add(volume.openAfter(now, roots));
            }
        });
        Futures.awaitWhileProgressing(openings, START_PATIENCE);
        long deadline = System.nanoTime() + START_PATIENCE.toNanos();
        while (all().stream().anyMatch(Volume::isInUseElsewhere) && System.nanoTime() < deadline) {
            LockSupport.parkNanos(START_POLL.toNanos());
            tend();
        }
        return catalog.publish(config);
    }

    void forgetOtherReservations() {
        Futures.await(records.deleteUnclaimed(), START_PATIENCE);
    }

    Provisioning provision(Set<ChangeOption> options) {
        return new Provisioning(backends, volumes, options);
    }

    /** Serves a configuration that is stored. Nothing here can fail or wait for a disk. */
    Commit commit(Provisioning provisioning, Configuration config) {
        Map<Step, Volume> fresh = new HashMap<>();
        List<CompletableFuture<Void>> settled = new ArrayList<>();
        for (Step step : provisioning.steps()) {
            Volume volume = step.keepsVolume() ? requireNonNull(step.old) : create(step, settled);
            volume.update(step.config);
            if (step.needsGrowth(volume.store())) {
                settled.add(volume.followSize());
            }
            if (!step.keepsVolume()) {
                fresh.put(step, volume);
            }
        }
        provisioning.leaving().keySet().stream()
                .filter(key -> config.namespace(key) == null)
                .forEach(volumes::remove);
        CompletableFuture<Void> inForce = catalog.publish(config);

        Map<Object, CompletableFuture<Void>> closings = new HashMap<>();
        for (Volume volume : provisioning.leaving().values()) {
            // After the reactors have the new namespaces: until then a retired one would fail commands for good.
            CompletableFuture<Void> closed = inForce.thenComposeAsync(_ -> volume.retire());
            Object identity = volume.identity();
            if (identity != null && !volume.config().readOnly()) {
                backends.refuseUntil(closed, identity);
            }
            closings.merge(requireNonNullElse(identity, volume), closed, CompletableFuture::allOf);
            settled.add(closed);
            Volume successor = volumes.get(volume.key());
            if (successor == null || successor.record() != volume.record()) {
                settled.add(volume.record().delete());
            }
        }
        StorageRoots.View roots = backends.roots().view();
        fresh.forEach((step, volume) -> {
            if (volume.isUnavailable()) {
                if (step.old != null && step.old.equals(step.predecessor)) {
                    volume.continueFrom(step.old);
                }
                Object identity = requireNonNull(step.site).identity();
                settled.add(volume.openAfter(closings.getOrDefault(identity, inForce), roots));
            }
        });
        return new Commit(inForce, settled);
    }

    private Volume create(Step step, List<CompletableFuture<Void>> settled) {
        ReservationRecords.Entry record = step.keepsIdentity()
                ? requireNonNull(step.old).record()
                : records.open(step.key, step.config.identifiers());
        record.reservations().resume(!step.config.shared());
        Volume volume = new Volume(step.key, step.config, record, target, backends, events);
        Lease lease = step.lease;
        if (lease != null && !step.config.enabled() && step.site != null) {
            settled.add(CompletableFuture.runAsync(lease::release, backends.lane(step.config.backend())));
        } else if (lease != null) {
            volume.attach(lease, step.site == null ? null : step.site.identity());
        }
        volumes.put(step.key, volume);
        return volume;
    }

    void followInterfaces(Configuration config) {
        catalog.followInterfaces(config);
    }

    /** Starts whatever retries and checks are due, and waits for none. */
    void tend() {
        StorageRoots.View roots = backends.roots().view();
        all().forEach(volume -> volume.tend(roots));
    }

    /** The namespaces whose stores have since said something that should be stored: a size, or a disk's identity. */
    Map<NamespaceKey, NamespaceConfig> news() {
        Map<NamespaceKey, NamespaceConfig> news = new HashMap<>();
        for (Volume volume : all()) {
            BlockStore store = volume.store();
            BackendConfig backend = volume.config().backend();
            if (store != null
                    && backend.type().hasPath()
                    && (store.sizeBytes() > backend.knownBytes()
                            || (backend.diskId() == null
                                    && store.traits().identity().isPresent()))) {
                news.put(volume.key(), Backends.learn(volume.config(), store.traits(), store.sizeBytes()));
            }
        }
        return news;
    }
}
