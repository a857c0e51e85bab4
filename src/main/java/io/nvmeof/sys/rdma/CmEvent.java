package io.nvmeof.sys.rdma;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A copy of an {@code rdma_cm_event}, which has been acknowledged.
 *
 * @param status for a reject the InfiniBand reason, otherwise zero or a negative errno
 * @param request set for {@link CmEventType#CONNECT_REQUEST}, whose {@code id} is new and now ours to destroy
 */
public record CmEvent(
        CmEventType type, long id, int status, @Nullable Request request) {
    /** What a host asks for. {@code context} is the {@code ibv_context} of the device that it came in on. */
    public record Request(
            long listenId,
            long context,
            InetSocketAddress local,
            InetSocketAddress remote,
            ByteBuffer privateData,
            int initiatorDepth) {}
}
