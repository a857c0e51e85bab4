package io.nvmeof.drive;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.drive.identity.FileOrDevice;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.sys.NativeException;
import org.jspecify.annotations.Nullable;

/** An open store, closed when its last holder lets go. Readers share one, and a memory store passes to a successor. */
final class Lease {
    private final BlockStore store;
    private final @Nullable FileOrDevice source;
    private int holders = 1;

    Lease(BlockStore store, @Nullable FileOrDevice source) {
        this.store = store;
        this.source = source;
    }

    BlockStore store() {
        return store;
    }

    @Nullable
    FileOrDevice source() {
        return source;
    }

    /** Has the store take on the size that its backend has now, or {@code bytes} for memory. May hang with the disk. */
    void followSize(long bytes) {
        try {
            store.grow(bytes);
        } catch (NativeException e) {
            throw ConfigException.notStored("cannot follow the backend's size: " + e.getMessage());
        }
    }

    /** Adds a holder, unless the store is closed already. */
    synchronized boolean share() {
        if (holders > 0) {
            holders++;
        }
        return holders > 0;
    }

    /** May hang with the disk. */
    void release() {
        boolean last;
        synchronized (this) {
            last = --holders == 0;
        }
        if (last) {
            store.close();
        }
    }
}
