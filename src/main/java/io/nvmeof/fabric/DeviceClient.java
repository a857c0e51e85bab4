package io.nvmeof.fabric;

import io.nvmeof.sys.rdma.AsyncEvent;

/** A user of RDMA devices, in the manner of the kernel's {@code ib_client}. Every call is on the CM thread. */
interface DeviceClient {
    void added(RdmaDevice device);

    /** Comes to every client before the first hears {@link #removed}. The device may no longer answer. */
    default void leaving(RdmaDevice device) {}

    /**
     * The client must free all that it has on the device, and then run {@code done} on the CM thread, now or later.
     * Clients that registered later have already finished.
     */
    void removed(RdmaDevice device, Runnable done);

    /** A scan has ended; {@code changed} says whether it found any device, port or address different. */
    default void scanned(boolean changed) {}

    /** An asynchronous event that concerns one queue pair. */
    default void queuePairEvent(AsyncEvent event) {}
}
