package io.nvmeof.drive;

import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.drive.identity.Disk;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one change asks of one drive.
 *
 * @param renewal {@link ChangeOption#REOPEN} or {@link ChangeOption#ADOPT}, if the operator asked for that
 * @param forgiven the faults that the operator has acted on with this change; one that comes meanwhile stays
 * @param undo takes back what has been done to the backend, if the change is refused
 */
record DriveChange(
        @Nullable Drive old,
        Disk wanted,
        Driver driver,
        @Nullable ChangeOption renewal,
        DiskRecord.@Nullable Faults forgiven,
        Undo undo) {
    /** Whether hosts keep the very same disk, so that nothing is closed or opened. */
    boolean keepsDrive() {
        return old != null
                && renewal == null
                && old.disk().enabled()
                && wanted.enabled()
                && old.disk().readOnly() == wanted.readOnly()
                && old.disk().shared() == wanted.shared();
    }

    boolean keepsIdentity() {
        return old != null && old.disk().identifiers().equals(wanted.identifiers());
    }

    boolean keepsStorage() {
        return old != null && old.disk().backend().sameStorageAs(wanted.backend());
    }

    /** The size, if this change states one that was not stated before, and else 0. Only then may a file grow. */
    long newSize() {
        Long size = wanted.backend().size();
        boolean stated = old != null
                && keepsStorage()
                && Objects.equals(size, old.disk().backend().size());
        return size == null || stated ? 0 : size;
    }

    Lease hold(Lease opened) {
        undo.add(opened::release);
        return opened;
    }
}
