package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.sys.Verbs;

/**
 * The native things that a queue's reactor works with.
 *
 * @param memoryKey the local key of {@code memory}
 * @param bufferKey the local key of the pool that its buffers come from
 * @param zerosKey the local key of the shared zeros, unless it has its own pool
 * @param account its share of that pool, for commands that name no namespace
 * @param holder what its host holds of that pool
 * @param ownPool whether the pool is the queue's alone, so that all its commands use {@code account}
 */
record QueueResources(
        Verbs.CreatedQueuePair queuePair,
        Verbs.DeviceLimits device,
        QueueMemory memory,
        int memoryKey,
        int bufferKey,
        int zerosKey,
        BufferPool.Account account,
        BufferHolder holder,
        boolean ownPool) {}
