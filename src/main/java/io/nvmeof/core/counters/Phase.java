package io.nvmeof.core.counters;

/** Where a command's time goes. */
public enum Phase {
    /** For a request, a buffer, or an older write to the same blocks. */
    WAITING(0),
    STORAGE(1),
    /** Fetching the host's data, and sending data and the response, by transport. */
    RDMA(2),
    TCP(3);

    public static final int COUNT = 4;

    private final int index;

    Phase(int index) {
        this.index = index;
    }

    public int index() {
        return index;
    }
}
