package io.nvmeof.transport;

import io.nvmeof.nvme.TransportType;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A way by which hosts come, as the control plane sees it. It keeps its listeners alive by itself, and gives each queue
 * that it accepts to a reactor as an {@code NvmeQueue} with its {@code Request}s. Any thread may call it.
 */
public interface Transport {
    TransportType type();

    /** Nothing listens until {@link #apply} says so. */
    void start();

    /**
     * Makes these the listeners. One whose address and port are unchanged keeps its connections.
     *
     * @return completes once each has made its first attempt to bind, the connections of removed ones are gone, and
     *     {@link #status} shows it; fails if the transport ends first
     */
    CompletableFuture<Void> apply(List<WantedListener> listeners);

    /**
     * Disconnects every host and frees all that it holds. The reactors must run until that is done.
     *
     * @return completes once its thread has ended, be it by this call or by a failure
     */
    CompletableFuture<Void> stop();

    TransportStatus status();

    /** It may read from sysfs, on the calling thread. */
    TransportTotals totals();

    Pulse pulse();
}
