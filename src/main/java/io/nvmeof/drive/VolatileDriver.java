package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.store.DiskRecord;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.NativeException;
import io.vertx.core.Context;
import java.util.List;

/** The backends that end with their drive, and cannot hang. */
enum VolatileDriver implements Driver {
    MEMORY,
    NULL;

    @Override
    public boolean keepsData() {
        return false;
    }

    @Override
    public boolean hasWork(DriveChange change) {
        return !change.keepsDrive();
    }

    @Override
    public Inspected inspect(DriveChange change, Context context) {
        Disk disk = change.wanted();
        DiskRecord known = context.identities().find(disk);
        if (known != null) {
            throw conflict("it cannot be blank under the identity of " + quote(known.path())
                    + "; give it a uuid and an nguid of its own");
        }
        Lease held =
                change.old() != null && change.keepsStorage() ? change.old().lease() : null;
        boolean shrinks =
                held != null && held.store().sizeBytes() > disk.backend().knownBytes();
        if (held != null && shrinks && !held.store().keepsNothing()) {
            throw conflict("its size can only grow while it holds data; delete it to start afresh");
        }
        return new Inspected(
                disk,
                List.of(disk.key()),
                _ -> Prepared.asWanted(
                        change,
                        change.hold(held != null && !shrinks && held.share() ? held : open(disk, context.roots()))));
    }

    @Override
    public Lease open(Disk disk, StorageRoots.View roots) {
        long size = disk.backend().knownBytes();
        try {
            return new Lease(this == MEMORY ? Storage.openMemory(size) : Storage.openNull(size), null);
        } catch (NativeException e) {
            throw conflict("cannot map " + size + " bytes of memory: " + e.getMessage());
        }
    }
}
