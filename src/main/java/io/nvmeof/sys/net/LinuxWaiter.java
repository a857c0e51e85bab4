package io.nvmeof.sys.net;

import io.nvmeof.bindings.SocketsH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** {@code ppoll}, for a handful of descriptors. */
public final class LinuxWaiter implements Waiter {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final Map<Integer, Runnable> handlers = new LinkedHashMap<>();
    private final EventFd wakeUps;
    private boolean closed;

    public LinuxWaiter() {
        try {
            wakeUps = new EventFd();
        } catch (NativeException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
        handlers.put(wakeUps.fd(), wakeUps::clear);
    }

    @Override
    public void watch(int fd, Runnable onReadable) {
        handlers.put(fd, onReadable);
    }

    @Override
    public void unwatch(int fd) {
        handlers.remove(fd);
    }

    @Override
    public void poll(long timeoutNanos) {
        for (int fd : awaitReady(List.copyOf(handlers.keySet()), timeoutNanos)) {
            // An earlier handler may have unwatched it.
            Runnable handler = handlers.get(fd);
            if (handler != null) {
                handler.run();
            }
        }
    }

    private static List<Integer> awaitReady(List<Integer> fds, long timeoutNanos) {
        try (Arena arena = Arena.ofConfined()) {
            long entryBytes = SocketsH.sizeof__pollfd();
            long entries =
                    arena.allocate(fds.size() * entryBytes, Integer.BYTES).address();
            for (int i = 0; i < fds.size(); i++) {
                Memory.putInt(entries + i * entryBytes + SocketsH.pollfd__fd(), fds.get(i));
                Memory.putShort(entries + i * entryBytes + SocketsH.pollfd__events(), (short) SocketsH.POLLIN());
            }
            MemorySegment timeout = arena.allocateFrom(
                    ValueLayout.JAVA_LONG, timeoutNanos / NANOS_PER_SECOND, timeoutNanos % NANOS_PER_SECOND);
            long result = Libc.syscall(SocketsH.SYS_ppoll(), entries, fds.size(), timeout.address());
            if (result < 0 && result != -Errno.EINTR) {
                throw new IllegalStateException(Errno.failure("ppoll", (int) -result));
            }
            return IntStream.range(0, fds.size())
                    .filter(i -> Memory.getShort(entries + i * entryBytes + SocketsH.pollfd__revents()) != 0)
                    .mapToObj(fds::get)
                    .toList();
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
        }
    }
}
