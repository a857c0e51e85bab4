package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.sys.Memory;

/** Where one queue's commands get their data buffers. Only its reactor calls it. */
interface QueueBuffers {
    /** As {@link BufferClaim#acquire}, given an account of the reactor's pool. */
    boolean claim(BufferClaim claim, BufferPool.Account account, int bytes);

    /** The local key of a buffer. */
    int keyOf(long address);

    /** Whether {@link Memory#ZEROS} counts as one of its buffers. */
    boolean includesZeros();

    default void tick() {}

    /** The reactor's pool, in the protection domain that the device's queues share. */
    record Shared(BufferHolder holder, int poolKey, int zerosKey) implements QueueBuffers {
        @Override
        public boolean claim(BufferClaim claim, BufferPool.Account account, int bytes) {
            return claim.acquire(account, holder, bytes);
        }

        @Override
        public int keyOf(long address) {
            return address == Memory.ZEROS ? zerosKey : poolKey;
        }

        @Override
        public boolean includesZeros() {
            return true;
        }
    }
}
