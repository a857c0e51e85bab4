package io.nvmeof.nvme;

/** The transports of NVMe over Fabrics that are served. */
public enum TransportType {
    RDMA(1),
    TCP(3);

    private final int code;

    TransportType(int code) {
        this.code = code;
    }

    /** In the discovery log. */
    int code() {
        return code;
    }
}
