package io.nvmeof.sys.net;

/** A kernel socket that hints at when to look at devices or addresses. */
public interface ChangeFeed {
    int fd();

    /** Reads all that waits, and says whether any of it may concern a device or an address. */
    boolean drain();

    void close();
}
