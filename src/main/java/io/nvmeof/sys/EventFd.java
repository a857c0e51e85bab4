package io.nvmeof.sys;

import io.nvmeof.bindings.LibcH;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Wakes a thread that waits on {@link #fd()}. Neither call allocates. */
public final class EventFd implements AutoCloseable {
    private static final NativeFunction EVENTFD =
            NativeFunction.of("eventfd", LibcH.eventfd$address(), LibcH.eventfd$descriptor());
    private static final long ONE =
            Arena.global().allocateFrom(ValueLayout.JAVA_LONG, 1).address();
    private static final long IGNORED =
            Arena.global().allocate(ValueLayout.JAVA_LONG).address();

    private final int fd;

    public EventFd() throws NativeException {
        fd = (int) EVENTFD.callChecked(0, LibcH.EFD_CLOEXEC() | LibcH.EFD_NONBLOCK());
    }

    public int fd() {
        return fd;
    }

    /** Any thread, until {@link #close()}. */
    public void signal() {
        transfer(LibcH.write$address(), ONE);
    }

    public void clear() {
        transfer(LibcH.read$address(), IGNORED);
    }

    private void transfer(MemorySegment function, long address) {
        // It fails only if the counter is already where we want it.
        HotCalls.call(function, fd, address, Long.BYTES, 0);
    }

    @Override
    public void close() {
        Libc.close(fd);
    }
}
