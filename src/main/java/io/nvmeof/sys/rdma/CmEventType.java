package io.nvmeof.sys.rdma;

/** The values of {@code enum rdma_cm_event_type} that a passive side can get. */
public enum CmEventType {
    CONNECT_REQUEST,
    CONNECT_ERROR,
    UNREACHABLE,
    REJECTED,
    ESTABLISHED,
    DISCONNECTED,
    DEVICE_REMOVAL,
    ADDR_CHANGE,
    TIMEWAIT_EXIT,
    OTHER
}
