package io.nvmeof.sys.net;

import io.nvmeof.bindings.SocketsH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.HotCalls;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.NativeException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Non-blocking TCP sockets. The calls that move data return a count or a negated error number, and do not allocate. */
public final class Sockets {
    /** The kernel cuts it to {@code net.core.somaxconn}. */
    private static final int BACKLOG = 65_535;

    // A host that asked for no NVMe keep-alive and has died is found within two minutes.
    private static final int IDLE_SECONDS = 60;
    private static final int PROBE_SECONDS = 10;
    private static final int PROBES = 6;

    /** @param local the address that the peer reached */
    public record Accepted(int fd, InetSocketAddress local, InetSocketAddress remote) {}

    private Sockets() {}

    /** An IPv6 wildcard takes no IPv4 hosts. Accepted sockets inherit the options. */
    public static int listen(InetSocketAddress address) throws NativeException {
        int fd = bind(address);
        try {
            set(fd, SocketsH.IPPROTO_TCP(), SocketsH.TCP_NODELAY(), 1);
            set(fd, SocketsH.SOL_SOCKET(), SocketsH.SO_KEEPALIVE(), 1);
            set(fd, SocketsH.IPPROTO_TCP(), SocketsH.TCP_KEEPIDLE(), IDLE_SECONDS);
            set(fd, SocketsH.IPPROTO_TCP(), SocketsH.TCP_KEEPINTVL(), PROBE_SECONDS);
            set(fd, SocketsH.IPPROTO_TCP(), SocketsH.TCP_KEEPCNT(), PROBES);
            Libc.syscallChecked("listen", SocketsH.SYS_listen(), fd, BACKLOG);
            return fd;
        } catch (NativeException failure) {
            Libc.close(fd);
            throw failure;
        }
    }

    public static int bind(InetSocketAddress address) throws NativeException {
        boolean ipv6 = address.getAddress() instanceof Inet6Address;
        int type = SocketsH.SOCK_STREAM() | SocketsH.SOCK_NONBLOCK() | SocketsH.SOCK_CLOEXEC();
        int fd = (int) Libc.syscallChecked(
                "socket", SocketsH.SYS_socket(), ipv6 ? SocketsH.AF_INET6() : SocketsH.AF_INET(), type);
        try (Arena arena = Arena.ofConfined()) {
            // Or the connections of the last process would keep the port for a minute.
            set(fd, SocketsH.SOL_SOCKET(), SocketsH.SO_REUSEADDR(), 1);
            if (ipv6) {
                set(fd, SocketsH.IPPROTO_IPV6(), SocketsH.IPV6_V6ONLY(), 1);
            }
            Libc.syscallChecked(
                    "bind",
                    SocketsH.SYS_bind(),
                    fd,
                    SocketAddresses.allocate(arena, address),
                    SocketsH.sizeof__sockaddr_storage());
            return fd;
        } catch (NativeException failure) {
            Libc.close(fd);
            throw failure;
        }
    }

    /** Returns null if no peer waits. */
    public static @Nullable Accepted accept(int listening) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            int room = SocketsH.sizeof__sockaddr_storage();
            long address = arena.allocate(room, Long.BYTES).address();
            long length = arena.allocateFrom(ValueLayout.JAVA_INT, room).address();
            int flags = SocketsH.SOCK_NONBLOCK() | SocketsH.SOCK_CLOEXEC();
            int fd = (int) Libc.syscall(SocketsH.SYS_accept4(), listening, address, length, flags);
            if (fd == -Errno.EAGAIN || fd == -Errno.EINTR || fd == -Errno.ECONNABORTED) {
                return null;
            }
            if (fd < 0) {
                throw Errno.failure("accept", -fd);
            }
            InetSocketAddress remote = SocketAddresses.read(address);
            long result = Libc.syscall(SocketsH.SYS_getsockname(), fd, address, length);
            if (result < 0) {
                Libc.close(fd);
                throw Errno.failure("getsockname", (int) -result);
            }
            return new Accepted(fd, SocketAddresses.read(address), remote);
        }
    }

    /** @param trafficClass the whole byte of the IP header, of which TCP keeps the two ECN bits to itself */
    public static void setTrafficClass(Accepted socket, int trafficClass) throws NativeException {
        if (socket.local().getAddress() instanceof Inet6Address) {
            set(socket.fd(), SocketsH.IPPROTO_IPV6(), SocketsH.IPV6_TCLASS(), trafficClass);
        } else {
            set(socket.fd(), SocketsH.IPPROTO_IP(), SocketsH.IP_TOS(), trafficClass);
        }
    }

    /** Closes {@code other}, and gives the socket its number if the kernel lets it. Returns the socket's number. */
    public static int moveOver(int fd, int other) {
        boolean moved = Libc.syscall(SocketsH.SYS_dup3(), fd, other, SocketsH.SOCK_CLOEXEC()) >= 0;
        Libc.close(moved ? fd : other);
        return moved ? other : fd;
    }

    /** The peer reads what was sent, and then the end. */
    public static void endSending(int fd) {
        Libc.syscall(SocketsH.SYS_shutdown(), fd, SocketsH.SHUT_WR());
    }

    /** Closes the socket with a reset, so that the kernel does not go on holding data for a peer that takes none. */
    public static void reset(int fd) {
        try {
            set(fd, SocketsH.SOL_SOCKET(), SocketsH.SO_LINGER(), 1, 0);
        } catch (NativeException refused) {
            // The kernel then gives the data up by its own time-outs.
        }
        Libc.close(fd);
    }

    private static void set(int fd, int level, int option, int... value) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocateFrom(ValueLayout.JAVA_INT, value);
            Libc.syscallChecked(
                    "setsockopt", SocketsH.SYS_setsockopt(), fd, level, option, copy.address(), copy.byteSize());
        }
    }

    /** Returns 0 at the end of the stream. */
    public static long receive(int fd, long address, int bytes) {
        return transfer(SocketsH.SYS_recvfrom(), fd, address, bytes, 0);
    }

    public static long receive(int fd, IoVectors into) {
        return transfer(SocketsH.SYS_recvmsg(), fd, into.message(), 0, 0);
    }

    public static long send(int fd, IoVectors from) {
        return transfer(SocketsH.SYS_sendmsg(), fd, from.message(), SocketsH.MSG_NOSIGNAL(), 0);
    }

    /** Off the I/O path. Returns whether the socket took all of it. */
    public static boolean sendWhole(int fd, byte[] message) {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(ValueLayout.JAVA_BYTE, message).address();
            return transfer(SocketsH.SYS_sendto(), fd, address, message.length, SocketsH.MSG_NOSIGNAL())
                    == message.length;
        }
    }

    /** Capturing the error number may allocate, so only a call that has failed is made again to learn it. */
    private static long transfer(int call, int fd, long a, long b, long c) {
        long result = HotCalls.syscallWithoutErrno(call, fd, a, b, c, 0, 0);
        return result >= 0 ? result : HotCalls.syscall(call, fd, a, b, c, 0, 0);
    }
}
