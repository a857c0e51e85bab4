package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferPool;
import io.nvmeof.sys.rdma.Verbs;

/**
 * The native things that a queue's reactor works with.
 *
 * @param memoryKey the local key of {@code memory}
 * @param adminAccount the share of the reactor's pool for commands that name no namespace
 */
record QueueResources(
        Verbs.CreatedQueuePair queuePair,
        CompletionPoller poller,
        Verbs.DeviceLimits device,
        boolean sendsWithInvalidate,
        QueueMemory memory,
        int memoryKey,
        QueueBuffers buffers,
        BufferPool.Account adminAccount) {}
