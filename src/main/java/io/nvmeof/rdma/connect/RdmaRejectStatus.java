package io.nvmeof.rdma.connect;

/** Why a connect request is rejected, as the NVMe/RDMA transport tells it to the host. */
public enum RdmaRejectStatus {
    INVALID_PRIVATE_DATA_LENGTH(1),
    INVALID_RECORD_FORMAT(2),
    INVALID_QUEUE_ID(3),
    INVALID_HOST_SEND_QUEUE_SIZE(4),
    INVALID_HOST_RECEIVE_QUEUE_SIZE(5),
    NO_RESOURCES(6),
    INVALID_IRD(7),
    INVALID_ORD(8);

    private final int code;

    RdmaRejectStatus(int code) {
        this.code = code;
    }

    /** The private data of the reject: record format 0, then the status. */
    public byte[] privateData() {
        return new byte[] {0, 0, (byte) code, 0};
    }
}
