package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.invalid;

import io.nvmeof.drive.identity.Disk;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.drive.identity.Identities;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.NativeException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Block devices. */
final class DeviceDriver extends PathDriver {

    /** Devices that are open for reading. The kernel lets one descriptor claim a device, so its readers share that. */
    private final Map<Object, AtomicReference<@Nullable Lease>> readers = new ConcurrentHashMap<>();

    DeviceDriver(Storage storage, Identities identities) {
        super(storage, identities);
    }

    @Override
    void requireKind(Disk disk, FileOrDevice found) {
        if (found.kind() != FileOrDevice.Kind.DEVICE) {
            String problem = found.isFile() ? " is a file; use the type file" : " is not a block device";
            throw invalid("backend.path", disk.quotedPath() + problem);
        }
    }

    @Override
    Lease openStore(Disk disk, FileOrDevice found, Storage.Access access) throws NativeException {
        if (access != Storage.Access.READ_ONLY) {
            return new Lease(storage.openDevice(found.real(), access), found);
        }
        var slot = readers.computeIfAbsent(found.key(), _ -> new AtomicReference<@Nullable Lease>());
        synchronized (slot) {
            Lease lease = slot.get();
            if (lease == null || lease.store().loss().isPresent() || !lease.share()) {
                lease = new Lease(storage.openDevice(found.real(), access), found);
                slot.set(lease);
            }
            return lease;
        }
    }
}
