package io.nvmeof.sys.net;

/** Waits for descriptors. One thread uses it, and any thread may wake it. */
public interface Waiter {
    void watch(int fd, Runnable onReadable);

    void unwatch(int fd);

    /** Waits until a descriptor is ready, a wake-up comes or the time is up, and runs the ready ones' handlers. */
    void poll(long timeoutNanos);

    /** Ends the current wait, or else the next. Does nothing once closed. */
    void wake();

    void close();
}
