package io.nvmeof.core.counters;

/** Where a command's time goes. */
public enum Phase {
    /** For a request, a buffer, or an older write to the same blocks. */
    WAITING,
    STORAGE,

    /** Fetching the host's data, and sending data and the response, by transport. */
    RDMA,
    TCP;

    public static final int COUNT = values().length;

    @SuppressWarnings("EnumOrdinal") // An index into arrays that never leave the process.
    public int index() {
        return ordinal();
    }
}
