package io.nvmeof.storage;

import io.nvmeof.sys.NativeException;
import java.util.Optional;

/** Bytes that reactors read and write. The caller keeps requests inside the store and aligned to its block size. */
public interface BlockStore extends AutoCloseable {
    /** Is told on a thread that may block, before the request that met the fault ends: what a host saw must outlast a crash. */
    interface FaultListener {
        void syncFailed();

        void lost(String how);
    }

    /** The size when the store was opened or last grown. */
    long sizeBytes();

    StoreTraits traits();

    /** Whether every read gives zeros, whatever was written, so that a caller need not ask. */
    default boolean keepsNothing() {
        return false;
    }

    /**
     * On the request's reactor. The request completes there too, perhaps before this returns. Until then its buffer
     * belongs to the store.
     */
    void submit(StorageRequest request);

    /**
     * Memory grows to at least this size. A file or a device takes on the size that it has now, if that is more, or
     * notices a {@link #loss}. It may block, so no reactor calls it.
     */
    void grow(long bytes) throws NativeException;

    /** Whether a sync has failed. Writes may then be lost, so every later flush fails until the store is opened again. */
    default boolean syncFailed() {
        return false;
    }

    /** Has it act as if a sync had failed, because one did before it was opened. */
    default void failSyncs() {}

    /**
     * How the backend was found to have lost data: it has shrunk, was deleted or has vanished. Every later request then
     * fails with ENODEV, until the store is opened again.
     */
    default Optional<String> loss() {
        return Optional.empty();
    }

    default void onFault(FaultListener listener) {}

    /** Whether a device refused writes when it was opened or last grown. */
    default boolean isWriteProtected() {
        return false;
    }

    /** Lets go of a file's shared lock, or takes it again, so that the caller can learn whether anyone else has one. */
    default void holdSharedLock(boolean held) throws NativeException {}

    /** Call it once no request is in flight, and not on a reactor. It syncs, so ask {@link #syncFailed} afterwards. */
    @Override
    void close();
}
