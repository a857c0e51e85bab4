package io.nvmeof.drive;

import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.DiskLedger;
import io.nvmeof.drive.identity.Identities;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A backend that is ready for its change to be stored.
 *
 * @param disk as it will be stored
 * @param lease null unless a new drive starts with its store open
 * @param records what the change does to the records of disks
 * @param unsynced the files and folders that must be synced before the change is stored
 * @param settling what is left to do on the disk once it is stored
 */
record Prepared(
        DriveChange change,
        Disk disk,
        Object storageKey,
        @Nullable Lease lease,
        List<DiskLedger.Edit> records,
        List<Path> unsynced,
        @Nullable Runnable settling) {
    static Prepared asWanted(DriveChange change, @Nullable Lease lease) {
        List<DiskLedger.Edit> records = change.driver().keepsData()
                ? Identities.describing(change.wanted(), null, change.forgiven())
                        .toList()
                : List.of();
        return new Prepared(change, change.wanted(), change.wanted().key(), lease, records, List.of(), null);
    }
}
