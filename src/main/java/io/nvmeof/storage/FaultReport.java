package io.nvmeof.storage;

import org.jspecify.annotations.Nullable;

/** Tells a listener once of a store's failed sync, and once of its loss. */
final class FaultReport {
    private final BlockStore store;
    private BlockStore.@Nullable FaultListener listener;
    private volatile boolean syncReported;
    private boolean lossReported;

    FaultReport(BlockStore store) {
        this.store = store;
    }

    /** The listener knows already of a sync that has failed by now. */
    synchronized void sendTo(BlockStore.FaultListener newListener) {
        listener = newListener;
        syncReported = store.syncFailed();
    }

    /** Takes no lock, so a reactor may ask. */
    boolean isDue() {
        return store.syncFailed() && !syncReported;
    }

    /** Returns once the listener has dealt with every fault so far. May block. */
    synchronized void send() {
        if (isDue()) {
            if (listener != null) {
                listener.syncFailed();
            }
            syncReported = true;
        }
        if (!lossReported && listener != null && store.loss().isPresent()) {
            listener.lost(store.loss().orElseThrow());
            lossReported = true;
        }
    }
}
