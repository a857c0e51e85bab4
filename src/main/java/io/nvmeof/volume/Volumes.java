package io.nvmeof.volume;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.edit.Mentions;
import io.nvmeof.control.CatalogPublisher;
import io.nvmeof.control.ReservationRecords;
import io.nvmeof.control.Unsettled;
import io.nvmeof.core.Target;
import io.nvmeof.events.EventSink;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.StorageRoots;
import java.nio.file.Path;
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
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The volume of every configured namespace, and the target that serves them. One thread at a time changes it. */
public final class Volumes {
    /** A killed process holds its backends until the kernel has ended its last write. */
    private static final Duration START_PATIENCE = Duration.ofSeconds(5);

    private static final Duration START_POLL = Duration.ofMillis(100);
    private static final Duration SEAL_PATIENCE = Duration.ofSeconds(3);

    /**
     * The end of a change.
     *
     * @param inForce no command starts under the old rules
     * @param settled old backends are closed and handed-over ones are open, which a hung disk prevents
     */
    public record Commit(CompletableFuture<Void> inForce, Map<NamespaceKey, CompletableFuture<Void>> settled) {}

    private final Target target;
    private final PathDriver backends;
    private final ReservationRecords records;
    private final EventSink events;
    private final Map<NamespaceKey, Volume> volumes = new ConcurrentHashMap<>();
    private final CatalogPublisher catalog;
    private final Identities identities;
    private final Unsettled unsettled = new Unsettled();

    public Volumes(Target target, PathDriver backends, ReservationRecords records, EventSink events) {
        this.records = records;
        this.target = target;
        this.backends = backends;
        this.events = events;
        identities = backends.identities();
        catalog = new CatalogPublisher(target, volumes);
    }

    public Collection<Volume> all() {
        return volumes.values();
    }

    @Nullable
    public Volume get(NamespaceKey key) {
        return volumes.get(key);
    }

    /** Opens what a stored configuration names. A backend that fails or hangs is left to {@link #tend}. */
    public CompletableFuture<Void> restore(Configuration config) {
        StorageRoots.View roots = backends.roots().view();
        CompletableFuture<Void> now = CompletableFuture.completedFuture(null);
        List<CompletableFuture<Void>> openings = new ArrayList<>();
        identities.restore(config);
        for (Path root : backends.roots().roots()) {
            openings.add(CompletableFuture.runAsync(
                    () -> identities.places().meet(root), backends.disks().workersFor(root)));
        }
        config.forEachNamespace((key, namespace) -> {
            Volume volume =
                    new Volume(key, namespace, records.open(key, namespace.identifiers()), target, backends, events);
            volumes.put(key, volume);
            if (namespace.enabled()) {
                openings.add(volume.openAfter(now, roots));
            } else if (identities.awaitsSighting(key, namespace)) {
                openings.add(volume.sight(roots));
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

    public void forgetOtherReservations() {
        Futures.await(records.deleteUnclaimed(identities.ledger().all()), START_PATIENCE);
    }

    public Provisioning provision(Set<ChangeOption> options, Mentions mentions) {
        return new Provisioning(backends, volumes, options, mentions);
    }

    public void adoptRoot(String named) {
        Path root = backends.roots().roots().stream()
                .filter(path -> path.toString().equals(named.replaceFirst("(?<=.)/+$", "")))
                .findFirst()
                .orElseThrow(() -> ConfigException.notFound("storage root " + ConfigException.quote(named)));
        backends.disks().forEach(List.of(root), Function.identity(), identities.places()::adopt);
    }

    public Identities identities() {
        return identities;
    }

    public Unsettled unsettled() {
        return unsettled;
    }

    /** Serves a configuration that is stored. Nothing here can fail or wait for a disk. */
    public Commit commit(Provisioning provisioning, Configuration config) {
        for (VolumeChange step : provisioning.steps()) {
            if (step.old != null && step.renewal != null) {
                step.old.custody().yieldTo(step.renewal);
            }
        }
        identities.ledger().commit(config);
        Map<VolumeChange, Volume> fresh = new HashMap<>();
        Map<NamespaceKey, CompletableFuture<Void>> settled = new HashMap<>();
        BiConsumer<NamespaceKey, CompletableFuture<Void>> await =
                (key, work) -> settled.put(key, unsettled.add(key, work));
        for (VolumeChange step : provisioning.steps()) {
            Volume volume = step.keepsVolume() ? requireNonNull(step.old) : create(step, await);
            volume.update(step.config);
            if (step.evidence != null) {
                await.accept(step.key, volume.settle(requireNonNull(step.site), step.vouchesForPlaces));
            }
            if (step.needsGrowth(volume.store())) {
                await.accept(step.key, volume.followSize());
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
            volume.identity().ifPresent(identity -> {
                if (!volume.config().readOnly()) {
                    backends.refuseUntil(closed, identity);
                }
                closings.merge(identity, closed, CompletableFuture::allOf);
            });
            await.accept(volume.key(), closed);
            await.accept(volume.key(), endReservations(volume, provisioning.deletesByName(volume.key())));
        }
        StorageRoots.View roots = backends.roots().view();
        fresh.forEach((step, volume) -> {
            if (volume.isUnavailable()) {
                Object identity = requireNonNull(step.site).identity();
                await.accept(step.key, volume.openAfter(closings.getOrDefault(identity, inForce), roots));
            }
        });
        return new Commit(inForce, settled);
    }

    /** A disk that a document leaves out may be back in a moment, and a host that was fenced must then still be. */
    private CompletableFuture<Void> endReservations(Volume volume, boolean deletedByName) {
        Volume successor = volumes.get(volume.key());
        if (successor == null
                && !deletedByName
                && volume.config().backend().type().hasPath()) {
            return records.park(volume.record());
        }
        return successor != null && successor.record() == volume.record()
                ? CompletableFuture.completedFuture(null)
                : volume.record().delete();
    }

    private Volume create(VolumeChange step, BiConsumer<NamespaceKey, CompletableFuture<Void>> await) {
        ReservationRecords.Entry record = step.keepsIdentity()
                ? requireNonNull(step.old).record()
                : records.open(step.key, step.config.identifiers());
        record.reservations().resume(!step.config.shared());
        Volume volume = new Volume(step.key, step.config, record, target, backends, events);
        Lease lease = step.lease;
        if (lease != null && !step.config.enabled() && step.site != null) {
            await.accept(
                    step.key, CompletableFuture.runAsync(lease::release, backends.workersFor(step.config.backend())));
        } else if (lease != null) {
            volume.attach(lease, step.site);
        }
        volumes.put(step.key, volume);
        return volume;
    }

    /** Notes how each disk is left, once no host can write. One that takes too long is known as it is after a crash. */
    public void sealAtStop() {
        Futures.await(
                CompletableFuture.allOf(all().stream().map(Volume::sealAtStop).toArray(CompletableFuture[]::new)),
                SEAL_PATIENCE);
    }

    public void followInterfaces(Configuration config) {
        catalog.followInterfaces(config);
    }

    /** Starts whatever retries and checks are due, and waits for none. */
    public void tend() {
        StorageRoots.View roots = backends.roots().view();
        all().forEach(volume -> volume.tend(roots));
    }

    /** The namespaces whose stores have since said something that should be stored: a size, a disk's identity, or who made a file. */
    public Map<NamespaceKey, NamespaceConfig> news() {
        Map<NamespaceKey, NamespaceConfig> news = new HashMap<>();
        for (Volume volume : all()) {
            BlockStore store = volume.store();
            BackendConfig backend = volume.config().backend();
            if (store != null
                    && backend.type().hasPath()
                    && (store.sizeBytes() > backend.knownBytes()
                            || (backend.diskId() == null
                                    && store.traits().identity().isPresent()))) {
                news.put(volume.key(), PathDriver.learn(volume.config(), store.traits(), store.sizeBytes()));
            } else if (backend.created() && !identities.wasMade(volume.key(), volume.config())) {
                news.put(
                        volume.key(),
                        volume.config()
                                .withStorage(
                                        backend.withCreated(false),
                                        volume.config().blockSize()));
            }
        }
        return news;
    }
}
