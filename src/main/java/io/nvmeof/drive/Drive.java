package io.nvmeof.drive;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.DiskRecord.Faults;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.drive.identity.Verdict;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.WriteGuard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A disk's backend at run time: its open store, or the reason why it has none. It ends when the disk is deleted,
 * disabled, enabled, reopened or changed between read-only and writable, or shared and not. No public method waits for
 * the disk.
 */
public final class Drive {
    static final String REMEDY = "; check the data, then reopen the namespace";
    private static final Duration FIRST_RETRY = Duration.ofMillis(250);
    private static final Duration LAST_RETRY = Duration.ofSeconds(4);

    public enum State {
        /** Not tried yet, as for as long as its disk is disabled. */
        CLOSED,
        /** The backend could not be opened, and is tried again. */
        FAILED,
        /** The same, because someone else holds it. */
        IN_USE,
        /** The backend is shared, and it is another target's turn, or nobody's. */
        STANDBY,
        OPEN,
        /** The path leads to another file now, so what hosts wrote would be missing at the next opening. */
        DISPLACED,
        /** The store has lost data. It stays open, and is not opened again unasked. */
        LOST,
        RETIRED
    }

    /** @param trouble null if all is well */
    public record Status(State state, @Nullable String trouble) {}

    /** Whoever gives the store to hosts. Neither method may wait for a disk. */
    public interface User {
        /** The status, or the store's size, may have changed. */
        void follow();

        /** Completes once no command is in the store. */
        CompletableFuture<Void> letGo();

        /** Has writes pass these, and tries again those that are held. */
        void guardBy(List<WriteGuard> guards);

        /** Completes once the writes that are in the store now have left it. */
        CompletableFuture<Void> drainWrites();
    }

    private final Driver driver;
    private final Identities identities;
    private final Executor workers;
    private final EventSink events;
    private final DriveIndex index;

    /** Held, perhaps for as long as a disk hangs, while the store's size is read or its file is cut. */
    private final Object sizeLock = new Object();

    private volatile Disk disk;
    private volatile Status status = new Status(State.CLOSED, "its backend is being opened");
    private volatile @Nullable Lease lease;

    /** The operator has the disk opened anew, so what is wrong with it is for that opening to find. */
    private volatile @Nullable ChangeOption renewal;

    /** The size that the backend had when it was last found to be on standby. */
    private volatile long standbyBytes;

    private @Nullable User user;
    private CompletableFuture<Void> diskCall = CompletableFuture.completedFuture(null);
    private long retryNanos = FIRST_RETRY.toNanos();
    private volatile long nextTryNanos = System.nanoTime();

    Drive(Disk disk, Driver driver, Identities identities, Executor workers, EventSink events, DriveIndex index) {
        this.index = index;
        this.disk = disk;
        this.driver = driver;
        this.identities = identities;
        this.workers = workers;
        this.events = events;
    }

    public Disk disk() {
        return disk;
    }

    public boolean keepsData() {
        return driver.keepsData();
    }

    @Nullable
    Lease lease() {
        return lease;
    }

    public @Nullable BlockStore store() {
        Lease held = lease;
        return held == null ? null : held.store();
    }

    /** The {@link FileOrDevice#key()} of what is open. */
    public Optional<Object> openKey() {
        return Optional.ofNullable(lease).map(Lease::source).map(FileOrDevice::key);
    }

    /** What its backend goes by, as far as is known without asking the disk. */
    List<Object> storageNames() {
        List<Object> names = new ArrayList<>(keepsData() ? List.of(disk.path()) : List.of());
        openKey().ifPresent(names::add);
        return names;
    }

    /** The key of what lies at the path now. May hang with the disk. */
    Optional<Object> keyAtPath(StorageRoots.View roots) {
        return FileOrDevice.keyAt(disk.path(), roots);
    }

    /** A store knows its own faults, so they are asked for here and kept nowhere else while it is open. */
    public Status status() {
        Status now = status;
        BlockStore store = store();
        if (now.state != State.OPEN || store == null) {
            return now;
        }
        String failedSync = "a sync failed, so writes may be lost and every flush fails" + REMEDY;
        return store.loss()
                .map(how -> new Status(State.LOST, how + REMEDY))
                .orElse(store.syncFailed() ? new Status(State.OPEN, failedSync) : now);
    }

    /** What an operator may not expect of a drive that is being served. */
    public Optional<String> warning() {
        return Optional.ofNullable(store())
                .flatMap(store -> store.isWriteProtected() && !disk.readOnly()
                        ? Optional.of("the device is read-only, so hosts see a write-protected disk")
                        : surplus(disk, store.sizeBytes()));
    }

    static Optional<String> surplus(Disk disk, long bytes) {
        return Optional.ofNullable(disk.backend().size())
                .filter(size -> bytes > size)
                .map(size ->
                        "backend.size is " + size + ", but the file has " + bytes + " bytes, and all of it is served");
    }

    public synchronized void usedBy(User only) {
        user = only;
        followGuards();
        only.follow();
    }

    synchronized void followGuards() {
        if (user != null) {
            user.guardBy(index.guardsOn(storageNames()));
        }
    }

    synchronized CompletableFuture<Void> drainWrites() {
        return user == null ? CompletableFuture.completedFuture(null) : user.drainWrites();
    }

    public long standbyBytes() {
        return standbyBytes;
    }

    private synchronized void become(State state, @Nullable String trouble) {
        if (status.state == State.RETIRED) {
            return;
        }
        status = new Status(state, trouble);
        if (user != null) {
            user.follow();
        }
    }

    void update(Disk changed) {
        disk = changed;
        index.follow(this);
    }

    void yieldTo(@Nullable ChangeOption asked) {
        renewal = asked;
    }

    /** Takes over an open store. A disabled drive has one only to keep a memory backend's data. */
    synchronized void attach(Lease opened) {
        if (!disk.readOnly()) {
            if (identities.faultsOf(disk).syncFailed()) {
                opened.store().failSyncs();
            }
            opened.store().onFault(new FaultRecorder());
        }
        lease = opened;
        index.follow(this);
        followGuards();
        nextTryNanos = System.nanoTime() + LAST_RETRY.toNanos();
        become(State.OPEN, null);
    }

    private final class FaultRecorder implements BlockStore.FaultListener {
        @Override
        public void syncFailed() {
            if (renewal != ChangeOption.ADOPT) {
                identities.noteFault(disk, faults -> new Faults(true, faults.loss()));
            }
        }

        @Override
        public void lost(String how) {
            if (renewal == null) {
                identities.noteFault(disk, faults -> new Faults(faults.syncFailed(), how));
            }
        }
    }

    /** Behind any earlier call, so that whoever waits for this one has waited for both. */
    synchronized CompletableFuture<Void> afterDiskCall(Runnable call) {
        CompletableFuture<Void> ended = diskCall.thenRunAsync(call, workers);
        diskCall = ended.exceptionally(_ -> null);
        return ended;
    }

    /** Opens the backend once {@code after} has ended, and ends whether or not that worked. */
    synchronized CompletableFuture<Void> openAfter(CompletableFuture<?> after, StorageRoots.View roots) {
        diskCall = CompletableFuture.allOf(diskCall, after).exceptionally(_ -> null);
        return afterDiskCall(() -> open(roots));
    }

    private void open(StorageRoots.View roots) {
        try {
            Lease opened = driver.open(disk, roots);
            synchronized (this) {
                if (status.state != State.RETIRED) {
                    attach(opened);
                    return;
                }
            }
            opened.release();
        } catch (Driver.Standby e) {
            standbyBytes = e.sizeBytes;
            failed(State.STANDBY, requireNonNull(e.getMessage()));
        } catch (ConfigException e) {
            failed(e.kind() == ConfigException.Kind.IN_USE ? State.IN_USE : State.FAILED, e.problem());
        } catch (RuntimeException e) {
            failed(State.FAILED, "the target failed unexpectedly: " + e);
        }
    }

    private synchronized void failed(State state, String why) {
        nextTryNanos = System.nanoTime() + retryNanos;
        retryNanos = Math.min(2 * retryNanos, LAST_RETRY.toNanos());
        become(state, why);
    }

    /** Closes the store, once its commands have left it, if its driver says so. {@link #tend} then opens it again. */
    void letGoIfDue() {
        Lease held = lease;
        if (held != null) {
            driver.reasonToLetGo(disk, held).ifPresent(next -> letGo(held, next));
        }
    }

    private synchronized void letGo(Lease held, Status next) {
        if (held.equals(lease) && status.state != State.RETIRED && user != null) {
            become(next.state, next.trouble);
            lease = null;
            hurry();
            diskCall = CompletableFuture.allOf(diskCall, user.letGo());
            var _ = afterDiskCall(held::release);
        }
    }

    /** Makes the next try due now. */
    synchronized void hurry() {
        retryNanos = FIRST_RETRY.toNanos();
        nextTryNanos = System.nanoTime();
    }

    /** Whether {@link #tend} may have something to do. */
    boolean isDueAt(long nanos) {
        return nanos >= nextTryNanos && (lease == null || keepsData());
    }

    /** Tries again to open the backend, or looks whether it has grown, gone or been replaced, if that is due. */
    synchronized void tend(StorageRoots.View roots) {
        if (status.state == State.RETIRED
                || !disk.enabled()
                || !diskCall.isDone()
                || System.nanoTime() < nextTryNanos) {
            return;
        }
        if (lease == null) {
            var _ = openAfter(diskCall, roots);
        } else if (keepsData()) {
            nextTryNanos = System.nanoTime() + LAST_RETRY.toNanos();
            var _ = check();
        }
    }

    /** Has the store take on its stated size, which a file has by now, and looks at its path. */
    synchronized CompletableFuture<Void> check() {
        Lease held = lease;
        return held != null && held.share()
                ? afterDiskCall(() -> check(held))
                : CompletableFuture.completedFuture(null);
    }

    private void check(Lease held) {
        try {
            synchronized (sizeLock) {
                held.followSize(disk.backend().knownBytes());
            }
            boolean displaced = driver.isDisplaced(disk, held);
            synchronized (this) {
                if (held.equals(lease)) {
                    become(
                            displaced ? State.DISPLACED : State.OPEN,
                            displaced ? Verdict.notTheDisk(disk, "what was being served has been replaced") : null);
                }
            }
        } catch (ConfigException e) {
            events.emit(disk.event(EventType.STORAGE_ERROR, e.getMessage()));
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
    synchronized CompletableFuture<Void> retireAfter(CompletableFuture<Void> unreachable) {
        CompletableFuture<Void> closed = unreachable.thenComposeAsync(_ -> retire());
        if (lease != null) {
            driver.retiring(disk, lease, closed);
        }
        return closed;
    }

    private synchronized CompletableFuture<Void> retire() {
        status = new Status(State.RETIRED, "it is being closed");
        Lease held = lease;
        CompletableFuture<Void> drained = user == null ? diskCall : CompletableFuture.allOf(diskCall, user.letGo());
        return held == null ? drained : drained.thenRunAsync(() -> close(held), workers);
    }

    private void close(Lease held) {
        seal(held);
        boolean known = held.store().syncFailed();
        held.release();
        if (!known && held.store().syncFailed()) {
            String why = "the last sync failed as its backend was closed, so writes may be lost";
            events.emit(disk.event(EventType.STORAGE_ERROR, why));
        }
    }

    /** For a process that has stopped all writes, and is about to end. */
    synchronized CompletableFuture<Void> sealAtStop() {
        Lease held = lease;
        return held == null || !keepsData() || status.state == State.RETIRED
                ? CompletableFuture.completedFuture(null)
                : afterDiskCall(() -> seal(held));
    }

    private void seal(Lease held) {
        try {
            held.followSize(0);
        } catch (ConfigException failing) {
            return;
        }
        if (renewal != ChangeOption.ADOPT && held.store().loss().isEmpty()) {
            driver.seal(disk, held);
        }
    }
}
