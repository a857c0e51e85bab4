package io.nvmeof.sys.rdma;

/**
 * A copy of an {@code ibv_async_event}, which has been acknowledged.
 *
 * @param queuePair the {@code ibv_qp} concerned, or zero
 * @param description the library's words for the event
 */
public record AsyncEvent(Kind kind, long queuePair, String description) {
    public enum Kind {
        /** Data came on a queue pair whose handshake is not complete. */
        COMMUNICATION_ESTABLISHED,
        QUEUE_PAIR_ERROR,
        /** A completion queue or shared receive queue is lost to all its connections. */
        SHARED_QUEUE_ERROR,
        /** A port's state or its GIDs changed. */
        PORT_CHANGE,
        DEVICE_FATAL,
        OTHER
    }
}
