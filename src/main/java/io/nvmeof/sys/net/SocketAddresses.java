package io.nvmeof.sys.net;

import io.nvmeof.bindings.SocketsH;
import io.nvmeof.sys.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Converts to and from {@code sockaddr_in} and {@code sockaddr_in6}. */
public final class SocketAddresses {
    private static final int IPV4_BYTES = 4;
    private static final int IPV6_BYTES = 16;

    private SocketAddresses() {}

    public static long allocate(Arena arena, InetSocketAddress address) {
        long struct =
                arena.allocate(SocketsH.sizeof__sockaddr_storage(), Long.BYTES).address();
        short port = Short.reverseBytes((short) address.getPort());
        MemorySegment ip = MemorySegment.ofArray(address.getAddress().getAddress());
        if (address.getAddress() instanceof Inet6Address ipv6) {
            Memory.putShort(struct, (short) SocketsH.AF_INET6());
            Memory.putShort(struct + SocketsH.sockaddr_in6__sin6_port(), port);
            Memory.slice(struct + SocketsH.sockaddr_in6__sin6_addr(), IPV6_BYTES)
                    .copyFrom(ip);
            Memory.putInt(struct + SocketsH.sockaddr_in6__sin6_scope_id(), ipv6.getScopeId());
        } else {
            Memory.putShort(struct, (short) SocketsH.AF_INET());
            Memory.putShort(struct + SocketsH.sockaddr_in__sin_port(), port);
            Memory.slice(struct + SocketsH.sockaddr_in__sin_addr(), IPV4_BYTES).copyFrom(ip);
        }
        return struct;
    }

    public static InetSocketAddress read(long struct) {
        if (Memory.getShort(struct) != SocketsH.AF_INET6()) {
            byte[] ip = Memory.getBytes(struct + SocketsH.sockaddr_in__sin_addr(), IPV4_BYTES);
            return new InetSocketAddress(ip(ip, 0), port(struct + SocketsH.sockaddr_in__sin_port()));
        }
        byte[] ip = Memory.getBytes(struct + SocketsH.sockaddr_in6__sin6_addr(), IPV6_BYTES);
        int scope = Memory.getInt(struct + SocketsH.sockaddr_in6__sin6_scope_id());
        return new InetSocketAddress(ip(ip, scope), port(struct + SocketsH.sockaddr_in6__sin6_port()));
    }

    /** An IPv4-mapped address becomes IPv4. Only a link-local IPv6 address keeps the scope. */
    public static InetAddress ip(byte[] bytes, int scope) {
        try {
            InetAddress ip = InetAddress.getByAddress(bytes);
            boolean scoped = scope != 0 && ip instanceof Inet6Address && ip.isLinkLocalAddress();
            return scoped ? Inet6Address.getByAddress(null, bytes, scope) : ip;
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("an IP address has 4 or 16 bytes", e);
        }
    }

    private static int port(long field) {
        return Short.toUnsignedInt(Short.reverseBytes(Memory.getShort(field)));
    }
}
