package io.nvmeof.volume;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.control.ReservationRecords;
import io.nvmeof.control.TargetObjects;
import io.nvmeof.core.Target;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.volume.identity.FileOrDevice;
import io.nvmeof.volume.identity.Identities;
import io.nvmeof.volume.identity.StorageRoots;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A configured namespace at run time: what hosts see of it, and its open store or the reason why it has none. It ends
 * when the namespace is deleted, disabled, enabled, reopened or changed between read-only and writable, or shared and not.
 */
public final class Volume {
    private static final Duration FIRST_RETRY = Duration.ofMillis(250);
    private static final Duration LAST_RETRY = Duration.ofSeconds(4);

    private final NamespaceKey key;
    private final ReservationRecords.Entry record;
    private final PathDriver backends;
    private final EventSink events;
    private final Custody custody;

    /** Null while disabled. */
    private final @Nullable Namespace served;

    /** Held, perhaps for as long as a disk hangs, while the store's size is read or its file is cut. */
    private final Object sizeLock = new Object();

    private volatile NamespaceConfig config;
    private volatile @Nullable Lease lease;
    private volatile @Nullable FileOrDevice site;
    private volatile String reason = "its backend is being opened";
    private volatile boolean inUseElsewhere;

    private CompletableFuture<Void> diskCall = CompletableFuture.completedFuture(null);
    private long retryNanos = FIRST_RETRY.toNanos();
    private long nextTryNanos = System.nanoTime();
    private boolean failedBefore;
    private boolean retired;

    /** Whether the store is open but kept from hosts, because the reservations cannot be read. */
    private volatile boolean withheld;

    /** The same, because the path leads to another file now. What hosts wrote would be missing at the next opening. */
    private volatile boolean displaced;

    Volume(
            NamespaceKey key,
            NamespaceConfig config,
            ReservationRecords.Entry record,
            Target target,
            PathDriver backends,
            EventSink events) {
        this.key = key;
        this.config = config;
        this.record = record;
        this.backends = backends;
        this.events = events;
        custody = new Custody(backends.identities(), key, config);
        served = config.enabled()
                ? target.newNamespace(TargetObjects.namespace(key, config), record.reservations())
                : null;
    }

    public ReservationRecords.Entry record() {
        return record;
    }

    public NamespaceKey key() {
        return key;
    }

    NamespaceConfig config() {
        return config;
    }

    Path path() {
        return config.backend().location();
    }

    @Nullable
    public Namespace served() {
        return served;
    }

    @Nullable
    public Lease lease() {
        return lease;
    }

    @Nullable
    BlockStore store() {
        Lease held = lease;
        return held == null ? null : held.store();
    }

    Custody custody() {
        return custody;
    }

    /** The {@link FileOrDevice#identity()} of the file or device that is open. */
    public Optional<Object> identity() {
        return Optional.ofNullable(site).map(FileOrDevice::identity);
    }

    /** The identity of the open backend, or else of what lies at the path now. May hang with the disk. */
    Optional<Object> locate(StorageRoots.View roots) {
        return identity().or(() -> identityAtPath(roots));
    }

    /** May hang with the disk. */
    Optional<Object> identityAtPath(StorageRoots.View roots) {
        try {
            return Optional.of(FileOrDevice.at(path(), roots).identity());
        } catch (ConfigException e) {
            return Optional.empty();
        }
    }

    boolean isUnavailable() {
        return served != null && lease == null;
    }

    /** Whether commands can succeed. A store that was lost stays open, and is not opened again unasked. */
    public boolean isServing() {
        BlockStore store = store();
        return served != null
                && store != null
                && !withheld
                && !displaced
                && store.loss().isEmpty();
    }

    /** What is wrong with an enabled volume, or null. */
    @Nullable
    public String trouble() {
        BlockStore store = store();
        if (store == null || withheld) {
            return reason;
        }
        if (displaced) {
            return displacement();
        }
        if (store.loss().isPresent()) {
            return store.loss().orElseThrow() + Custody.REMEDY;
        }
        return store.syncFailed()
                ? "a sync failed, so writes may be lost and every flush fails" + Custody.REMEDY
                : null;
    }

    private String displacement() {
        return Identities.notTheDisk(config, "what was being served has been replaced")
                .problem();
    }

    /** What an operator may not expect of a volume that is being served. */
    public Optional<String> warning() {
        BlockStore store = store();
        if (store == null) {
            return Optional.empty();
        }
        return store.isWriteProtected() && !config.readOnly()
                ? Optional.of("the device is read-only, so hosts see a write-protected disk")
                : PathDriver.surplus(config.backend(), store.sizeBytes());
    }

    boolean isInUseElsewhere() {
        return isUnavailable() && inUseElsewhere;
    }

    /** Takes over an open store. A disabled volume has one only to keep a memory backend's data. */
    synchronized void attach(Lease opened, @Nullable FileOrDevice openedSite) {
        if (openedSite != null) {
            custody.watch(opened.store());
        }
        String damage = record.damage();
        withheld = served != null && damage != null;
        site = openedSite;
        lease = opened;
        if (served != null && damage != null) {
            failed(damage);
        } else if (served != null) {
            served.attach(opened.store());
            nextTryNanos = System.nanoTime() + LAST_RETRY.toNanos();
            if (failedBefore) {
                emit(EventType.NAMESPACE_AVAILABLE, "its backend is open");
            }
        }
    }

    public void update(NamespaceConfig changed) {
        config = changed;
    }

    /** Completes, once the change is stored, what a step has begun with a backend. */
    synchronized CompletableFuture<Void> settle(FileOrDevice accepted, boolean vouchesForPlaces) {
        return afterDiskCall(() -> {
            BackingFiles.finish(accepted);
            backends.identities().meetPlaces(config, accepted, vouchesForPlaces);
            if (site != null) {
                backends.identities().opened(key, config, accepted);
            }
        });
    }

    /** Has a disabled namespace meet its backend, so that no other can take its place unnoticed. */
    synchronized CompletableFuture<Void> sight(StorageRoots.View roots) {
        return afterDiskCall(() -> {
            try {
                FileOrDevice found = FileOrDevice.at(path(), roots);
                found.require(config.backend());
                backends.identities().recognise(key, config, found);
            } catch (ConfigException toldWhenItIsEnabled) {
                // Until then, nothing depends on it.
            }
        });
    }

    /** Behind any earlier call, so that whoever waits for this one has waited for both. */
    public synchronized CompletableFuture<Void> afterDiskCall(Runnable call) {
        diskCall = diskCall.handleAsync(
                (_, _) -> {
                    call.run();
                    return null;
                },
                backends.workersFor(config.backend()));
        return diskCall;
    }

    /** Opens the backend once {@code after} has ended, and ends whether or not that worked. */
    synchronized CompletableFuture<Void> openAfter(CompletableFuture<?> after, StorageRoots.View roots) {
        diskCall = CompletableFuture.allOf(diskCall, after);
        return afterDiskCall(() -> open(roots));
    }

    private void open(StorageRoots.View roots) {
        Lease opened = null;
        boolean recognised = false;
        try {
            FileOrDevice found = config.backend().type().hasPath() ? FileOrDevice.at(path(), roots) : null;
            if (found == null) {
                opened = PathDriver.openVolatile(config.backend());
            } else {
                found.require(config.backend());
                backends.identities().recognise(key, config, found);
                custody.checkNoLossIsRemembered();
                recognised = true;
                opened = backends.open(config, found);
                PathDriver.verify(
                        config, opened.store().traits(), opened.store().sizeBytes());
                backends.identities().opened(key, config, found);
            }
            synchronized (this) {
                if (!retired) {
                    attach(opened, found);
                    return;
                }
            }
        } catch (ConfigException e) {
            inUseElsewhere = recognised && opened == null && e.kind() == ConfigException.Kind.CONFLICT;
            failed(e.problem());
        } catch (RuntimeException e) {
            failed("the target failed unexpectedly: " + e);
        }
        if (opened != null) {
            opened.release();
        }
    }

    private synchronized void failed(String why) {
        if (!why.equals(reason) && !retired) {
            emit(EventType.NAMESPACE_UNAVAILABLE, why);
        }
        reason = why;
        failedBefore = true;
        nextTryNanos = System.nanoTime() + retryNanos;
        retryNanos = Math.min(2 * retryNanos, LAST_RETRY.toNanos());
    }

    /** Tries again to open a backend that is unavailable, and looks whether an open one has grown, gone or been replaced, each when it is due. */
    synchronized void tend(StorageRoots.View roots) {
        if (withheld && !retired) {
            record.recheck();
            attach(requireNonNull(lease), site);
            return;
        }

        if (retired
                || served == null
                || !(isUnavailable() || config.backend().type().hasPath())
                || !diskCall.isDone()
                || System.nanoTime() < nextTryNanos) {
            return;
        }
        if (isUnavailable()) {
            var _ = openAfter(diskCall, roots);
        } else {
            nextTryNanos = System.nanoTime() + LAST_RETRY.toNanos();
            var _ = followSize();
        }
    }

    /** Has the store take on its stated size, which a file has by now, and tells hosts. */
    public synchronized CompletableFuture<Void> followSize() {
        Lease held = lease;
        if (held == null || !held.share()) {
            return CompletableFuture.completedFuture(null);
        }
        long bytes = config.backend().type().hasPath()
                ? 0
                : requireNonNull(config.backend().size());
        return afterDiskCall(() -> grow(held, bytes));
    }

    private void grow(Lease held, long bytes) {
        try {
            synchronized (sizeLock) {
                PathDriver.followSize(held.store(), bytes);
            }
            FileOrDevice open = site;
            // A link to a device that has a WWID may move to another path to the same disk.
            boolean replaced = open != null && config.backend().diskId() == null && open.isDisplacedAt(path());
            synchronized (this) {
                if (served != null && served.refreshSize()) {
                    emit(EventType.NAMESPACE_UNAVAILABLE, held.store().loss().orElseThrow());
                }
                if (served != null && !retired && !withheld && replaced != displaced) {
                    displaced = replaced;
                    followPath(served, held.store());
                }
            }
        } catch (ConfigException e) {
            emit(EventType.STORAGE_ERROR, e.getMessage());
        } finally {
            held.release();
        }
    }

    private void followPath(Namespace namespace, BlockStore store) {
        if (displaced) {
            namespace.withhold();
            emit(EventType.NAMESPACE_UNAVAILABLE, displacement());
        } else if (store.loss().isEmpty()) {
            namespace.attach(store);
            emit(EventType.NAMESPACE_AVAILABLE, "no other file is at its path any more");
        }
    }

    /** Cuts the file back, unless the store has taken on more than {@code bytes}: hosts may have written there by now. */
    void unlessGrownPast(long bytes, Runnable cutBack) {
        synchronized (sizeLock) {
            BlockStore store = store();
            if (store == null || store.sizeBytes() <= bytes) {
                cutBack.run();
            }
        }
    }

    /** Ends once the commands in flight have drained and the store is closed, which a hung disk prevents. */
    synchronized CompletableFuture<Void> retire() {
        retired = true;
        Lease held = lease;

        CompletableFuture<Void> drained =
                served == null ? diskCall : CompletableFuture.allOf(diskCall, served.retire());
        return held == null ? drained : drained.thenRunAsync(() -> close(held), backends.workersFor(config.backend()));
    }

    /** For a process that has stopped all writes, and is about to end. */
    synchronized CompletableFuture<Void> sealAtStop() {
        Lease held = lease;
        return held == null || site == null || retired
                ? CompletableFuture.completedFuture(null)
                : afterDiskCall(() -> seal(held));
    }

    private void seal(Lease held) {
        FileOrDevice open = site;
        if (open != null) {
            custody.seal(open, held.store());
        }
    }

    private void close(Lease held) {
        seal(held);
        boolean known = held.store().syncFailed();
        held.release();
        if (!known && held.store().syncFailed()) {
            emit(EventType.STORAGE_ERROR, "the last sync failed as its backend was closed, so writes may be lost");
        }
    }

    private void emit(EventType type, String why) {
        events.emit(new Event(
                type,
                key.nqn() + "/" + key.nsid(),
                why,
                Map.of("subsystemNqn", key.nqn(), "nsid", Integer.toString(key.nsid()))));
    }
}
