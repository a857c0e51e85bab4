package io.nvmeof.core.namespace;

import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;

/** A request's copy of the blocks that it compares with. */
public final class Scratch {
    private final NamespaceAccess access;
    private final BufferHolder holder = new BufferHolder();
    private final BufferClaim buffer = new BufferClaim(this::read);
    private boolean durable;

    Scratch(NamespaceAccess access) {
        this.access = access;
    }

    /** Reads the command's blocks. Its handler's {@code onStored} follows. */
    public void load(boolean fromStableMedia) throws NativeException {
        durable = fromStableMedia;
        if (buffer.acquire(access.lane().scratchAccount(), holder, access.bytes())) {
            read();
        }
    }

    private void read() {
        access.submit(StorageRequest.Operation.READ, buffer.address(), durable);
    }

    public boolean matches(long address) {
        return Memory.equal(buffer.address(), address, access.bytes());
    }

    void release() {
        buffer.release();
    }
}
