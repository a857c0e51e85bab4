package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.Holders;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.vertx.core.Context;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** What files and devices have in common: they lie under a storage root, and something else may lie there next time. */
abstract sealed class PathDriver implements Driver permits FileDriver, DeviceDriver {
    final Storage storage;
    private final Identities identities;

    /** By {@link FileOrDevice#key()}: the end of each store that no namespace has any more, and that may still be writing. */
    private final Map<Object, CompletableFuture<Void>> closings = new ConcurrentHashMap<>();

    PathDriver(Storage storage, Identities identities) {
        this.storage = storage;
        this.identities = identities;
    }

    /** Refuses anything but the kind of thing that the backend says it is. */
    abstract void requireKind(Disk disk, FileOrDevice found);

    abstract Lease openStore(Disk disk, FileOrDevice found, Storage.Access access) throws NativeException;

    @Override
    public boolean keepsData() {
        return true;
    }

    @Override
    public boolean hasWork(DriveChange change) {
        return change.newSize() > 0
                || !change.keepsStorage()
                || !change.keepsIdentity()
                || change.renewal() != null
                || (change.wanted().enabled() && !change.keepsDrive());
    }

    @Override
    public Inspected inspect(DriveChange change, Context context) {
        FileOrDevice found = FileOrDevice.at(change.wanted().path(), context.roots());
        if (found.exists()) {
            requireKind(change.wanted(), found);
        }
        return new PathPreparation(change, found, context, this::acquire).inspect();
    }

    @Override
    public Lease open(Disk disk, StorageRoots.View roots) {
        FileOrDevice found = recognise(disk, roots);
        String loss = identities.faultsOf(disk).loss();
        if (loss != null) {
            throw conflict(loss + Drive.REMEDY);
        }
        Lease lease = acquire(disk, found);
        try {
            PathPreparation.checkFits(
                    disk, lease.store().traits(), lease.store().sizeBytes());
            identities.opened(disk, found);
            return lease;
        } catch (RuntimeException e) {
            lease.release();
            throw e;
        }
    }

    @Override
    public void sight(Disk disk, StorageRoots.View roots) {
        try {
            recognise(disk, roots);
        } catch (ConfigException toldWhenItIsEnabled) {
            // Until then, nothing depends on it.
        }
    }

    private FileOrDevice recognise(Disk disk, StorageRoots.View roots) {
        FileOrDevice found = FileOrDevice.at(disk.path(), roots);
        if (!found.exists()) {
            throw invalid("backend.path", disk.quotedPath() + " does not exist");
        }
        requireKind(disk, found);
        identities.recognise(disk, found);
        return found;
    }

    private Lease acquire(Disk disk, FileOrDevice found) {
        CompletableFuture<Void> closing = closings.get(found.key());
        if (closing != null && !closing.isDone()) {
            throw inUse(disk, "its disk has not answered the commands of the namespace that had it");
        }
        try {
            Lease lease = openStore(disk, found, accessOf(disk));
            if (found.isDisplacedAt(found.real())) {
                lease.release();
                throw conflict(quote(found.real().toString()) + " was replaced as it was being opened");
            }
            return lease;
        } catch (NativeException e) {
            String advice = e.errno() == Errno.EROFS ? "; set readOnly to serve it as it is" : "";
            throw e.errno() == Errno.EBUSY
                    ? inUse(disk, Holders.of(found.real()))
                    : invalid("backend.path", "cannot open " + disk.quotedPath() + ": " + e.getMessage() + advice);
        }
    }

    private static ConfigException inUse(Disk disk, String by) {
        return new ConfigException(ConfigException.Kind.IN_USE, disk.quotedPath() + " is in use: " + by);
    }

    private static Storage.Access accessOf(Disk disk) {
        if (disk.shared()) {
            return disk.readOnly() ? Storage.Access.SHARED_READ_ONLY : Storage.Access.SHARED;
        }
        return disk.readOnly() ? Storage.Access.READ_ONLY : Storage.Access.EXCLUSIVE;
    }

    /** A link to a device that has a WWID may move to another path to the same disk. */
    @Override
    public boolean isDisplaced(Disk disk, Lease lease) {
        return disk.backend().seen().diskId() == null
                && requireNonNull(lease.source()).isDisplacedAt(disk.path());
    }

    /** A shared backend has no lock that would keep a new store's write from overtaking the old store's last. */
    @Override
    public void retiring(Disk disk, Lease lease, CompletableFuture<Void> closed) {
        if (!disk.readOnly()) {
            Object key = requireNonNull(lease.source()).key();
            closings.put(key, closed);
            var _ = closed.whenComplete((_, _) -> closings.remove(key, closed));
        }
    }

    @Override
    public void seal(Disk disk, Lease lease) {
        identities.closing(disk, requireNonNull(lease.source()));
    }
}
