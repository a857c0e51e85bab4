package io.nvmeof.rdma.connect;

/** A connect request that we will not serve. The message says why, in plain words. */
public final class QueueRefusedException extends Exception {
    private static final long serialVersionUID = 1;

    private final RdmaRejectStatus status;

    public QueueRefusedException(RdmaRejectStatus status, String message) {
        super(message);
        this.status = status;
    }

    public RdmaRejectStatus status() {
        return status;
    }
}
