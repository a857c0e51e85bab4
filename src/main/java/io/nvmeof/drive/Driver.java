package io.nvmeof.drive;

import io.nvmeof.config.Pools;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.drive.identity.Lineage;
import io.nvmeof.drive.identity.StorageRoots;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All that differs between the kinds of backend. A method may hang with the disk, unless it says otherwise. */
sealed interface Driver permits PathDriver, RbdDriver, VolatileDriver {
    /** What the backends of one change have in common. */
    record Context(
            Identities identities, StorageRoots.View roots, Lineage lineage, Pools pools, Set<ChangeOption> options) {}

    /** Ends an {@link #open} of a backend that is in order, but is not this target's to serve just now. */
    final class Standby extends RuntimeException {
        private static final long serialVersionUID = 1;

        final long sizeBytes;

        Standby(String why, long sizeBytes) {
            super(why);
            this.sizeBytes = sizeBytes;
        }
    }

    /**
     * A backend that a change has looked at, and not yet touched.
     *
     * @param disk with the identity that it turned out to have
     * @param storageNames what the backend goes by, first its {@link Drive#openKey}; disks with one in common have one backend
     * @param provide makes, opens and grows it, given the drive that has it open now and lets go of it in this change
     */
    record Inspected(Disk disk, List<Object> storageNames, Function<@Nullable Drive, Prepared> provide) {}

    /** Whether the data outlives the drive, so that it has a record and can change behind the target's back. Never hangs. */
    boolean keepsData();

    /** Whether a change calls for {@link #inspect}. Never hangs. */
    boolean hasWork(DriveChange change);

    Inspected inspect(DriveChange change, Context context);

    /** Opens the backend of a disk that is stored, or refuses it. */
    Lease open(Disk disk, StorageRoots.View roots);

    /** Has a disabled disk meet its backend, so that no other can take its place unnoticed. */
    default void sight(Disk disk, StorageRoots.View roots) {}

    /** Whether opening the disk again would give other data than this. */
    default boolean isDisplaced(Disk disk, Lease lease) {
        return false;
    }

    /** What a drive is to become if it must close its store, and try to open it again. Never hangs. */
    default Optional<Drive.Status> reasonToLetGo(Disk disk, Lease lease) {
        return Optional.empty();
    }

    /** Hosts may be writing to the store until {@code closed}. Never hangs. */
    default void retiring(Disk disk, Lease lease, CompletableFuture<Void> closed) {}

    /** Notes how the data is left, once no host writes to it any more. */
    default void seal(Disk disk, Lease lease) {}
}
