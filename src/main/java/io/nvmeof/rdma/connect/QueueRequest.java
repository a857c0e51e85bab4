package io.nvmeof.rdma.connect;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * A host's request for a queue, as the connection manager reported it.
 *
 * @param cmId the request's {@code rdma_cm_id}
 * @param listener the name of the listener that took it
 * @param local the address that the host reached, never a wildcard
 * @param initiatorDepth the event's {@code initiator_depth}: how many RDMA READs we may have outstanding
 */
public record QueueRequest(
        long cmId,
        String listener,
        InetSocketAddress local,
        InetSocketAddress remote,
        ByteBuffer privateData,
        int initiatorDepth) {}
