package io.nvmeof.sys.net;

import io.nvmeof.sys.Epoll;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.NativeException;
import java.util.HashMap;
import java.util.Map;

/** Waits in {@link Epoll}. A descriptor must be unwatched before it is closed. */
public final class LinuxWaiter implements Waiter {
    private static final long NANOS_PER_MILLI = 1_000_000;

    private final Map<Integer, Runnable> handlers = new HashMap<>();
    private final Epoll epoll;
    private final EventFd wakeUps;
    private boolean closed;

    public LinuxWaiter() {
        try {
            epoll = new Epoll();
            wakeUps = new EventFd();
        } catch (NativeException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
        watch(wakeUps.fd(), wakeUps::clear);
    }

    @Override
    public void watch(int fd, Runnable onReadable) {
        try {
            epoll.add(fd);
        } catch (NativeException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
        handlers.put(fd, onReadable);
    }

    @Override
    public void unwatch(int fd) {
        epoll.remove(fd);
        handlers.remove(fd);
    }

    @Override
    public void poll(long timeoutNanos) {
        int ready = epoll.await(Math.toIntExact(Math.ceilDiv(timeoutNanos, NANOS_PER_MILLI)));
        for (int i = 0; i < ready; i++) {
            // An earlier handler may have unwatched it.
            handlers.getOrDefault(epoll.readyFd(i), () -> {}).run();
        }
    }

    /** Locked, so that a late call cannot write to a descriptor that has been closed and given out again. */
    @Override
    public synchronized void wake() {
        if (!closed) {
            wakeUps.signal();
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            wakeUps.close();
            epoll.close();
        }
    }
}
