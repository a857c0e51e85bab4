package io.nvmeof.storage;

import io.nvmeof.sys.Memory;

/** Drops what is written and reads as zeros. It shows what the fabric and the target can do without a disk. */
final class NullStore implements BlockStore {
    private volatile long sizeBytes;

    NullStore(long sizeBytes) {
        this.sizeBytes = sizeBytes;
    }

    @Override
    public long sizeBytes() {
        return sizeBytes;
    }

    @Override
    public StoreTraits traits() {
        return StoreTraits.PAGED;
    }

    @Override
    public boolean keepsNothing() {
        return true;
    }

    @Override
    public void submit(StorageRequest request) {
        if (request.operation == StorageRequest.Operation.READ) {
            Memory.zero(request.address, request.bytes);
        }
        request.complete(0);
    }

    @Override
    public synchronized void grow(long bytes) {
        sizeBytes = Math.max(sizeBytes, bytes);
    }

    @Override
    public void close() {}
}
