package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.sys.rdma.Verbs;
import org.jspecify.annotations.Nullable;

/**
 * The native things that a queue's reactor works with.
 *
 * @param memoryKey the local key of {@code memory}
 * @param bufferKey the local key of the pool that its buffers come from
 * @param zerosKey the local key of the shared zeros, unless it has its own pool
 * @param adminAccount the share of the reactor's pool for commands that name no namespace
 * @param holder what its host holds of the pool
 * @param ownPool null unless it has a pool to itself, in place of the reactor's
 */
record QueueResources(
        Verbs.CreatedQueuePair queuePair,
        CompletionPoller poller,
        Verbs.DeviceLimits device,
        boolean sendsWithInvalidate,
        QueueMemory memory,
        int memoryKey,
        int bufferKey,
        int zerosKey,
        BufferPool.Account adminAccount,
        BufferHolder holder,
        @Nullable OwnAccounts ownPool) {
    /** Where a command takes its buffer from. */
    BufferPool.Account account(BufferPool.@Nullable Account ofNamespace) {
        BufferPool.Account shared = ofNamespace == null ? adminAccount : ofNamespace;
        return ownPool == null ? shared : ownPool.inPlaceOf(shared);
    }
}
