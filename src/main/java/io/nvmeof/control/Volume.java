package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.StorageRoots;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.target.Namespace;
import io.nvmeof.target.Target;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A configured namespace at run time: what hosts see of it, and its open store or the reason why it has none. It ends
 * when the namespace is deleted, disabled, enabled or changed between read-only and writable, or shared and not.
 */
final class Volume {
    private static final Duration FIRST_RETRY = Duration.ofMillis(250);
    private static final Duration LAST_RETRY = Duration.ofSeconds(4);

    private final NamespaceKey key;
    private final ReservationRecords.Entry record;
    private final Backends backends;
    private final EventSink events;

    /** Null while disabled. */
    private final @Nullable Namespace served;

    /** Held, perhaps for as long as a disk hangs, while the store's size is read or its file is cut. */
    private final Object sizeLock = new Object();

    private volatile NamespaceConfig config;
    private volatile @Nullable BlockStore formerStore;
    private volatile @Nullable Lease lease;
    private volatile @Nullable Object identity;
    private volatile String reason = "its backend is being opened";
    private volatile boolean inUseElsewhere;

    private CompletableFuture<Void> diskCall = CompletableFuture.completedFuture(null);
    private long retryNanos = FIRST_RETRY.toNanos();
    private long nextTryNanos = System.nanoTime();
    private boolean failedBefore;
    private boolean retired;

    /** Whether the store is open but kept from hosts, because the reservations cannot be read. */
    private volatile boolean withheld;

    Volume(
            NamespaceKey key,
            NamespaceConfig config,
            ReservationRecords.Entry record,
            Target target,
            Backends backends,
            EventSink events) {
        this.key = key;
        this.config = config;
        this.record = record;
        this.backends = backends;
        this.events = events;
        served = config.enabled()
                ? target.newNamespace(TargetObjects.namespace(key, config), record.reservations())
                : null;
    }

    ReservationRecords.Entry record() {
        return record;
    }

    NamespaceKey key() {
        return key;
    }

    NamespaceConfig config() {
        return config;
    }

    Path path() {
        return config.backend().location();
    }

    @Nullable
    Namespace served() {
        return served;
    }

    @Nullable
    Lease lease() {
        return lease;
    }

    @Nullable
    BlockStore store() {
        Lease held = lease;
        return held == null ? null : held.store();
    }

    /** The {@link Site#identity()} of the file or device that is open; null if none is. */
    @Nullable
    Object identity() {
        return identity;
    }

    /** The identity of the open backend, or else of what lies at the path now. May hang with the disk. */
    Optional<Object> locate(StorageRoots.View roots) {
        try {
            return Optional.ofNullable(identity)
                    .or(() -> Optional.of(Site.at(path(), roots).identity()));
        } catch (ConfigException e) {
            return Optional.empty();
        }
    }

    boolean isUnavailable() {
        return served != null && lease == null;
    }

    /** Whether commands can succeed. A store that was lost stays open, and is not opened again unasked. */
    boolean isServing() {
        BlockStore store = store();
        return served != null && store != null && !withheld && store.loss().isEmpty();
    }

    /** What is wrong with an enabled volume, or null. */
    @Nullable
    String trouble() {
        BlockStore store = store();
        if (store == null || withheld) {
            return reason;
        }
        if (store.loss().isPresent()) {
            return store.loss().orElseThrow() + "; check the data, then disable and enable it";
        }
        return store.syncFailed()
                ? "a sync failed, so writes may be lost and every flush fails; check the data, then disable and enable it"
                : null;
    }

    boolean isInUseElsewhere() {
        return isUnavailable() && inUseElsewhere;
    }

    /** Takes over an open store. A disabled volume has one only to keep a memory backend's data. */
    synchronized void attach(Lease opened, @Nullable Object openedIdentity) {
        String damage = record.damage();
        withheld = served != null && damage != null;
        identity = openedIdentity;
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

    void update(NamespaceConfig changed) {
        config = changed;
    }

    /** Hosts keep their disk through this reopening, so a sync that fails as the old store closes must fail their flushes. */
    void continueFrom(Volume old) {
        formerStore = old.store();
    }

    /** Opens the backend once {@code after} has ended, and ends whether or not that worked. */
    synchronized CompletableFuture<Void> openAfter(CompletableFuture<?> after, StorageRoots.View roots) {
        diskCall = after.handleAsync(
                (_, _) -> {
                    open(roots);
                    return null;
                },
                backends.lane(config.backend()));
        return diskCall;
    }

    private void open(StorageRoots.View roots) {
        Lease opened = null;
        try {
            Site site = config.backend().type().hasPath() ? Site.at(path(), roots) : null;
            opened = site == null ? Backends.openVolatile(config.backend()) : backends.open(config, site);
            if (site != null) {
                Backends.verify(config, opened.store().traits(), opened.store().sizeBytes());
            }
            BlockStore former = formerStore;
            if (former != null && former.syncFailed()) {
                opened.store().failSyncs();
            }
            synchronized (this) {
                if (!retired) {
                    attach(opened, site == null ? null : site.identity());
                    return;
                }
            }
        } catch (ConfigException e) {
            inUseElsewhere = opened == null && e.kind() == ConfigException.Kind.CONFLICT;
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

    /** Tries again to open a backend that is unavailable, and looks whether an open one has grown or gone, each when it is due. */
    synchronized void tend(StorageRoots.View roots) {
        if (withheld && !retired) {
            record.recheck();
            attach(requireNonNull(lease), identity);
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
    synchronized CompletableFuture<Void> followSize() {
        Lease held = lease;
        if (held == null || !held.share()) {
            return CompletableFuture.completedFuture(null);
        }
        long bytes = config.backend().type().hasPath()
                ? 0
                : requireNonNull(config.backend().size());
        // Behind any earlier call, so that whoever waits for this one finds the store held by neither.
        diskCall = diskCall.handleAsync(
                (_, _) -> {
                    grow(held, bytes);
                    return null;
                },
                backends.lane(config.backend()));
        return diskCall;
    }

    private void grow(Lease held, long bytes) {
        try {
            synchronized (sizeLock) {
                Backends.followSize(held.store(), bytes);
            }
            synchronized (this) {
                if (served != null && served.refreshSize()) {
                    emit(EventType.NAMESPACE_UNAVAILABLE, held.store().loss().orElseThrow());
                }
            }
        } catch (ConfigException e) {
            emit(EventType.STORAGE_ERROR, e.getMessage());
        } finally {
            held.release();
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
        return held == null ? drained : drained.thenRunAsync(() -> close(held), backends.lane(config.backend()));
    }

    private void close(Lease held) {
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
