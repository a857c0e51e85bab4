package io.nvmeof.sys.rdma;

import io.nvmeof.sys.NativeException;

/**
 * The verbs that the data path uses. Objects are their C pointers, and work requests and completions lie in native
 * memory in the layouts of {@link WorkRequests}. A call that frees reports nothing: once a device is gone such calls
 * fail, and the caller must go on freeing all the same.
 */
public interface Verbs {
    /**
     * What a device says of itself.
     *
     * @param memoryExtensions whether it claims the optional verbs of which send with invalidate is one
     * @param maxElements the SGEs of one work request
     */
    record DeviceLimits(
            boolean iwarp,
            int vendorId,
            boolean memoryExtensions,
            int maxWorkRequests,
            int maxElements,
            int maxCompletions,
            int maxOutstandingReads) {}

    /** Who may write to a region. Only our own adapter may read one. */
    enum Writers {
        NOBODY,
        ADAPTER,
        ADAPTER_AND_PEER
    }

    record MemoryRegion(long handle, int localKey) {}

    record CompletionChannel(long handle, int fd) {}

    /** Sends take one SGE. */
    record QueuePairSize(int sendDepth, int receiveDepth, int receiveElements, int inlineBytes) {}

    record CreatedQueuePair(long handle, int maxInlineBytes) {}

    DeviceLimits queryDevice(long context) throws NativeException;

    long allocateProtectionDomain(long context) throws NativeException;

    void freeProtectionDomain(long domain);

    MemoryRegion register(long domain, long address, long bytes, Writers writers) throws NativeException;

    void deregister(MemoryRegion region);

    /** The channel's descriptor does not block. */
    CompletionChannel createChannel(long context) throws NativeException;

    void destroyChannel(CompletionChannel channel);

    /** @param vector any number from 0: queues with different ones are spread over the device's interrupts */
    long createCompletionQueue(long context, int entries, CompletionChannel channel, int vector) throws NativeException;

    /** @param eventsTaken how often {@link #takeEvent} returned this queue, modulo 2^32 */
    void destroyCompletionQueue(long completionQueue, int eventsTaken);

    /** Creates a reliable queue pair on a connection manager's id. */
    CreatedQueuePair createQueuePair(long cmId, long domain, long completionQueue, QueuePairSize size)
            throws NativeException;

    /** Moves a queue pair to the error state, in which the adapter hands all its work back, now or later. */
    void flush(long queuePair);

    void destroyQueuePair(long cmId);

    // The rest is the I/O path, and does not allocate.

    /**
     * Posts a chain of work requests. Returns 0 or an error number, which some providers negate.
     *
     * @param refused eight bytes, where a failure leaves the address of the first request that was not taken
     */
    int postSend(long queuePair, long firstRequest, long refused);

    /** As {@link #postSend}, for a chain of receives. */
    int postReceive(long queuePair, long firstRequest, long refused);

    /** Returns how many completions it wrote, or a negative number on a failure, which may have lost some. */
    int poll(long completionQueue, int maxCompletions, long completions);

    /** Asks for one event on the queue's channel at its next completion. Returns as {@link #postSend} does. */
    int arm(long completionQueue);

    /**
     * Returns the completion queue that has fired, or 0.
     *
     * @param scratch 16 bytes that belong to the calling thread
     */
    long takeEvent(CompletionChannel channel, long scratch);
}
