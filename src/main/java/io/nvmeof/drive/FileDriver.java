package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.util.Objects.requireNonNull;

import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.NativeException;

/** Regular files. */
final class FileDriver extends PathDriver {

    FileDriver(Storage storage, Identities identities) {
        super(storage, identities);
    }

    @Override
    void requireKind(Disk disk, FileOrDevice found) {
        if (!found.isFile()) {
            boolean device = found.kind() == FileOrDevice.Kind.DEVICE;
            String problem = device ? " is a block device; use the type device" : " is not a regular file";
            throw invalid("backend.path", disk.quotedPath() + problem);
        }
    }

    @Override
    Lease openStore(Disk disk, FileOrDevice found, Storage.Access access) throws NativeException {
        return new Lease(storage.openFile(found.real(), access, requireNonNull(disk.blockSize())), found);
    }
}
