package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.ceph.CephClients;
import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.Pools;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.Evidence;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.DiskLedger;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.events.EventSink;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The drive of every configured namespace. */
public final class Drives {
    /** A killed process holds its backends until the kernel has ended its last write. */
    private static final Duration START_PATIENCE = Duration.ofSeconds(5);

    private static final Duration START_POLL = Duration.ofMillis(100);
    private static final Duration SEAL_PATIENCE = Duration.ofSeconds(3);

    final StorageRoots roots;
    final DiskWork work;
    final Identities identities;
    final DriveIndex index = new DriveIndex();
    private final EventSink events;
    private final Claims claims = new Claims();
    private final Driver files;
    private final Driver devices;
    private final CephClients ceph = new CephClients();
    private final RbdDriver images;
    private volatile Pools pools = Pools.NONE;

    public Drives(Storage storage, StorageRoots roots, StateFolder state, EventSink events) {
        this.roots = roots;
        this.events = events;
        work = new DiskWork(roots.roots(), DiskWork.PATIENCE);
        identities = new Identities(state, roots.roots());
        files = new FileDriver(storage, identities);
        devices = new DeviceDriver(storage, identities);
        images = new RbdDriver(storage, ceph, () -> pools);
    }

    Driver driverOf(Disk disk) {
        return switch (disk.backend()) {
            case BackendConfig.File _ -> files;
            case BackendConfig.Device _ -> devices;
            case BackendConfig.Volume _ -> images;
            case BackendConfig.Memory _ -> VolatileDriver.MEMORY;
            case BackendConfig.Null _ -> VolatileDriver.NULL;
        };
    }

    Drive add(Disk disk) {
        Drive drive = new Drive(disk, driverOf(disk), identities, work.workersFor(disk.path()), events, index);
        index.add(drive);
        return drive;
    }

    Collection<Drive> all() {
        return index.all();
    }

    public @Nullable Drive get(NamespaceKey key) {
        return index.get(key);
    }

    public StorageRoots roots() {
        return roots;
    }

    public DiskWork work() {
        return work;
    }

    public Identities identities() {
        return identities;
    }

    public CephClients ceph() {
        return ceph;
    }

    /** Those of the stored configuration. */
    Pools pools() {
        return pools;
    }

    void follow(Pools stored) {
        if (!stored.byName().equals(pools.byName())) {
            ceph.retainOnly(stored);
        }
        pools = stored;
    }

    /** Whether a drive has this backend open. */
    public boolean serves(Path path) {
        return index.named(path).stream().anyMatch(drive -> drive.store() != null);
    }

    /** Completes once hosts have been told of the size that this backend has now. */
    public CompletableFuture<Void> followSize(Path path) {
        return CompletableFuture.allOf(
                index.named(path).stream().map(Drive::check).toArray(CompletableFuture[]::new));
    }

    /** Names the namespaces that {@link Disk#takesTurns take turns}, and that a host can reach on this target. */
    public void wantTurns(Set<NamespaceKey> keys) {
        images.want(keys).forEach(key -> Optional.ofNullable(get(key)).ifPresent(Drive::hurry));
    }

    public Claims claims() {
        return claims;
    }

    public DiskLedger ledger() {
        return identities.ledger();
    }

    /** Opens what a stored configuration names. A backend that fails or hangs is left to {@link #tend}. */
    public void restore(Configuration config) {
        follow(config.pools());
        List<Drive> restored = new ArrayList<>();
        config.forEachNamespace((key, namespace) -> restored.add(add(Disk.of(key, namespace))));
        ledger().stage(restored.stream()
                .filter(Drive::keepsData)
                .flatMap(drive -> Identities.describing(drive.disk(), null, null))
                .toList());
        ledger().commit(config);

        StorageRoots.View view = roots.view();
        List<CompletableFuture<Void>> openings = new ArrayList<>();
        for (Path root : roots.roots()) {
            openings.add(CompletableFuture.runAsync(() -> identities.mounts().meet(root), work.workersFor(root)));
        }
        for (Drive drive : restored) {
            Disk disk = drive.disk();
            if (disk.enabled()) {
                openings.add(drive.openAfter(CompletableFuture.completedFuture(null), view));
            } else if (identities.awaitsSighting(disk)) {
                openings.add(drive.afterDiskCall(() -> driverOf(disk).sight(disk, view)));
            }
        }
        Futures.awaitWhileProgressing(openings, START_PATIENCE);
        long deadline = System.nanoTime() + START_PATIENCE.toNanos();
        while (all().stream().anyMatch(drive -> drive.status().state() == Drive.State.IN_USE)
                && System.nanoTime() < deadline) {
            LockSupport.parkNanos(START_POLL.toNanos());
            tend();
        }
    }

    /** Takes a storage root, and what is mounted in it, as the one in which files may be made. */
    public void adoptRoot(String named) {
        Path root = roots.roots().stream()
                .filter(path -> path.toString().equals(named.replaceFirst("(?<=.)/+$", "")))
                .findFirst()
                .orElseThrow(() -> ConfigException.notFound("storage root " + quote(named)));
        work.forEach(List.of(root), Function.identity(), identities.mounts()::adopt);
    }

    private boolean isClaimed(Drive drive) {
        return claims.isTaken(drive.disk().key());
    }

    /** Starts whatever retries and checks are due, and waits for none. */
    public void tend() {
        StorageRoots.View view = roots.view();
        long now = System.nanoTime();
        for (Drive drive : all()) {
            drive.letGoIfDue();
            if (drive.isDueAt(now) && !isClaimed(drive)) {
                drive.tend(view);
            }
        }
    }

    /** The disks of which something should be stored that has been learned since: a size, a WWID, or who made a file. */
    public List<Disk> news() {
        List<Disk> news = new ArrayList<>();
        for (Drive drive : all()) {
            // The claim is asked for only where there may be news, and what is read after that counts.
            if (drive.keepsData() && newsOf(drive).isPresent() && !isClaimed(drive)) {
                newsOf(drive).ifPresent(news::add);
            }
        }
        return news;
    }

    private Optional<Disk> newsOf(Drive drive) {
        Disk disk = drive.disk();
        BlockStore store = drive.store();
        BackendConfig.Seen seen = disk.backend().seen();
        if (store != null
                && (store.sizeBytes() > disk.backend().knownBytes()
                        || (seen.diskId() == null && store.traits().identity().isPresent()))) {
            return Optional.of(disk.asOpened(store.traits(), store.sizeBytes()));
        }
        boolean disowned = seen.created()
                && identities.evidenceOf(disk).filter(Evidence::made).isEmpty();
        return disowned ? Optional.of(disk.with(disk.backend().withCreated(false))) : Optional.empty();
    }

    /** One of the {@link #news} is stored. */
    public void follow(Disk disk) {
        requireNonNull(get(disk.key())).update(disk);
        identities.follow(disk);
    }

    /** Notes how each disk is left, once no host can write. One that takes too long is known as it is after a crash. */
    public void sealAtStop() {
        Futures.await(
                CompletableFuture.allOf(all().stream().map(Drive::sealAtStop).toArray(CompletableFuture[]::new)),
                SEAL_PATIENCE);
    }
}
