package io.nvmeof.sys;

import io.nvmeof.bindings.LibcH;
import java.lang.foreign.Arena;

/** Waits for descriptors to become ready. One thread uses it, and waiting does not allocate. */
public final class Epoll implements AutoCloseable {
    private static final int MAX_EVENTS = 64;
    private static final NativeFunction CREATE =
            NativeFunction.of("epoll_create1", LibcH.epoll_create1$address(), LibcH.epoll_create1$descriptor());
    private static final NativeFunction CONTROL =
            NativeFunction.of("epoll_ctl", LibcH.epoll_ctl$address(), LibcH.epoll_ctl$descriptor());

    private final Arena arena = Arena.ofShared();
    private final long events = arena.allocate((long) LibcH.sizeof__epoll_event() * MAX_EVENTS, Long.BYTES)
            .address();
    private final long change =
            arena.allocate(LibcH.sizeof__epoll_event(), Long.BYTES).address();
    private final int fd;

    public Epoll() throws NativeException {
        fd = (int) CREATE.callChecked(LibcH.EPOLL_CLOEXEC());
    }

    public void add(int watched) throws NativeException {
        Memory.putInt(change + LibcH.epoll_event__events(), LibcH.EPOLLIN());
        Memory.putLong(change + LibcH.epoll_event__data(), watched);
        CONTROL.callChecked(fd, LibcH.EPOLL_CTL_ADD(), watched, change);
    }

    /** Sets whether a descriptor that was added is also ready when it takes more data. */
    public void watchWrites(int watched, boolean wanted) {
        Memory.putInt(change + LibcH.epoll_event__events(), LibcH.EPOLLIN() | (wanted ? LibcH.EPOLLOUT() : 0));
        Memory.putLong(change + LibcH.epoll_event__data(), watched);
        // It fails only for a descriptor that was not added.
        int _ = HotCalls.call(LibcH.epoll_ctl$address(), fd, LibcH.EPOLL_CTL_MOD(), watched, change);
    }

    public void remove(int watched) {
        CONTROL.call(fd, LibcH.EPOLL_CTL_DEL(), watched, change);
    }

    /** Returns how many descriptors are ready: none after a time-out or a signal. */
    public int await(int timeoutMillis) {
        return Math.max(0, HotCalls.call(LibcH.epoll_wait$address(), fd, events, MAX_EVENTS, timeoutMillis));
    }

    public int readyFd(int index) {
        return (int) Memory.getLong(events + (long) index * LibcH.sizeof__epoll_event() + LibcH.epoll_event__data());
    }

    public boolean isWritable(int index) {
        return (readiness(index) & LibcH.EPOLLOUT()) != 0;
    }

    /** Also at its end or after an error, which a read then tells of. */
    public boolean isReadable(int index) {
        return (readiness(index) & ~LibcH.EPOLLOUT()) != 0;
    }

    private int readiness(int index) {
        return Memory.getInt(events + (long) index * LibcH.sizeof__epoll_event() + LibcH.epoll_event__events());
    }

    /** It is readable while any of its descriptors is ready. */
    public int fd() {
        return fd;
    }

    @Override
    public void close() {
        Libc.close(fd);
        arena.close();
    }
}
