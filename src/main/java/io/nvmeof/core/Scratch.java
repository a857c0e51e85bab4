package io.nvmeof.core;

import io.nvmeof.nvme.Status;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;

/** A request's copy of the blocks that it compares with. */
final class Scratch {
    private final NamespaceAccess access;
    private final BufferClaim buffer = new BufferClaim(this::read);

    Scratch(NamespaceAccess access) {
        this.access = access;
    }

    /** Reads the command's blocks. Its handler's {@code onStored} follows. */
    void load() {
        try {
            if (buffer.acquire(access.lane().scratchAccount(), access.request().dataBytes())) {
                read();
            }
        } catch (NativeException noMemory) {
            access.request().complete(Status.INTERNAL_ERROR);
        }
    }

    private void read() {
        access.submit(
                StorageRequest.Operation.READ,
                access.firstBlock(),
                access.blockCount(),
                buffer.address(),
                access.effect() == Effect.READS && access.request().command().forceUnitAccess());
    }

    boolean matches(Request compare) {
        return Memory.equal(buffer.address(), compare.dataAddress(), compare.dataBytes());
    }

    void release() {
        buffer.release();
    }
}
