package io.nvmeof.drive;

import io.nvmeof.storage.WriteGuard;
import java.util.concurrent.CompletableFuture;

/** A guard on every drive of one backend, also on those that open it later. No method waits for a disk. */
public final class Guarding implements AutoCloseable {
    private final DriveIndex index;
    private final Object storageName;
    private final WriteGuard guard;

    /** @param storageName a file's key, or a disk's path */
    public Guarding(Drives drives, Object storageName, WriteGuard guard) {
        this.index = drives.index;
        this.storageName = storageName;
        this.guard = guard;
        index.addGuard(storageName, guard);
        retryHeldWrites();
    }

    /** Completes once the writes that got in before the guard have ended. */
    public CompletableFuture<Void> drainWrites() {
        return CompletableFuture.allOf(
                index.named(storageName).stream().map(Drive::drainWrites).toArray(CompletableFuture[]::new));
    }

    public void retryHeldWrites() {
        index.named(storageName).forEach(Drive::followGuards);
    }

    @Override
    public void close() {
        index.removeGuard(storageName, guard);
        retryHeldWrites();
    }
}
