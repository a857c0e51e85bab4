package io.nvmeof.tcp;

import static java.util.Objects.requireNonNull;

import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Poller;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Epoll;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.NativeCrc32c;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.IoVectors;
import io.nvmeof.sys.net.Sockets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One reactor's sockets, and what they share. While it has none, it costs the reactor nothing. */
final class SocketPoller implements Poller {
    private static final int STAGING_BYTES = 64 << 10;

    /** While data is expected, little is staged, so that most of it goes straight to its buffer. */
    private static final int STAGING_BYTES_BEFORE_DATA = 16 << 10;

    private final Reactor reactor;
    private final TcpCounters counters;
    private final BufferPool.Account adminAccount;
    private final NativeCrc32c crc = new NativeCrc32c();
    private final Epoll epoll;
    private final long mappedBytes = (long) STAGING_BYTES + IoVectors.bytesFor(2);
    private final long staging;
    private final IoVectors scatter;
    private @Nullable TcpQueue[] byFd = new TcpQueue[0];
    private int count;

    SocketPoller(Reactor reactor, TcpCounters counters) throws NativeException {
        this.reactor = reactor;
        this.counters = counters;
        adminAccount = reactor.pool().openAccount();
        epoll = new Epoll();
        try {
            staging = Libc.mapAnonymous(mappedBytes);
        } catch (NativeException failure) {
            epoll.close();
            throw failure;
        }
        scatter = new IoVectors(staging + STAGING_BYTES, 2);
    }

    void add(int fd, TcpQueue queue) throws NativeException {
        if (fd >= byFd.length) {
            byFd = Arrays.copyOf(byFd, 2 * fd + 1);
        }
        byFd[fd] = queue;
        if (count++ == 0) {
            reactor.add(this);
            reactor.watch(epoll.fd(), () -> {});
        }
        epoll.add(fd);
    }

    /** Also after an {@link #add} that failed. Not during a poll. */
    void remove(int fd) {
        epoll.remove(fd);
        byFd[fd] = null;
        if (--count == 0) {
            reactor.remove(this);
            reactor.unwatch(epoll.fd());
        }
    }

    void watchWrites(int fd, boolean wanted) {
        epoll.watchWrites(fd, wanted);
    }

    @Override
    public int poll() {
        int ready = epoll.await(0);
        if (ready > 0) {
            closeThoseGivenUp();
        }
        for (int i = 0; i < ready; i++) {
            TcpQueue queue = requireNonNull(byFd[epoll.readyFd(i)]);
            if (epoll.isWritable(i)) {
                queue.flush();
            }
            if (epoll.isReadable(i) && queue.isOpen()) {
                queue.onReadable();
            }
        }
        return ready;
    }

    /**
     * While the reactor stood still, a host may have given its connection up and gone on writing by another path. The
     * writes that still lie in the socket must not land on those.
     */
    private void closeThoseGivenUp() {
        reactor.readClock();
        if (reactor.nowNanos() - reactor.lastProgressNanos() > 2 * Reactor.TICK_NANOS) {
            for (TcpQueue queue : byFd) {
                if (queue != null) {
                    queue.closeIfReset();
                }
            }
        }
    }

    /** Reads up to {@code bytes} into their own place, and what follows them to {@link #staging}. */
    long receive(int fd, long address, int bytes, boolean dataExpected) {
        int staged = dataExpected ? STAGING_BYTES_BEFORE_DATA : STAGING_BYTES;
        if (bytes == 0) {
            return Sockets.receive(fd, staging, staged);
        }
        scatter.clear();
        scatter.add(address, bytes);
        scatter.add(staging, staged);
        return Sockets.receive(fd, scatter);
    }

    /** A queue must consume what it finds here before it returns. */
    long staging() {
        return staging;
    }

    Reactor reactor() {
        return reactor;
    }

    TcpCounters counters() {
        return counters;
    }

    NativeCrc32c crc() {
        return crc;
    }

    /** The share of the reactor's pool for all commands that name no namespace. */
    BufferPool.Account adminAccount() {
        return adminAccount;
    }

    /** Any thread, once every queue has ended. */
    void close() {
        epoll.close();
        Libc.unmap(staging, mappedBytes);
    }
}
