package io.nvmeof.volume;

import io.nvmeof.storage.BlockStore;

/** An open store, closed when its last holder lets go. Readers share one, and a memory store passes to a successor. */
public final class Lease {
    private final BlockStore store;
    private int holders = 1;

    Lease(BlockStore store) {
        this.store = store;
    }

    public BlockStore store() {
        return store;
    }

    /** Adds a holder, unless the store is closed already. */
    public synchronized boolean share() {
        if (holders > 0) {
            holders++;
        }
        return holders > 0;
    }

    /** May hang with the disk. */
    public void release() {
        boolean last;
        synchronized (this) {
            last = --holders == 0;
        }
        if (last) {
            store.close();
        }
    }
}
