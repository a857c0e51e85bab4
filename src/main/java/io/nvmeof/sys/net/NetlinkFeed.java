package io.nvmeof.sys.net;

import io.nvmeof.bindings.SocketsH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.util.function.Predicate;

/** A netlink socket that listens to the kernel's broadcasts. A message is only a hint to look, so none is parsed. */
public final class NetlinkFeed implements ChangeFeed {
    private static final int KERNEL_UEVENTS = 1;
    /** A uevent has at most 2 KiB. A longer route message is cut short, at no loss. */
    private static final int BUFFER_BYTES = 4096;

    private static final int MESSAGES_PER_DRAIN = 256;

    private final int fd;
    private final Predicate<String> matters;

    private NetlinkFeed(int protocol, int groups, Predicate<String> matters) throws NativeException {
        this.matters = matters;
        int type = SocketsH.SOCK_RAW() | SocketsH.SOCK_NONBLOCK() | SocketsH.SOCK_CLOEXEC();
        fd = (int) Libc.syscallChecked("socket", SocketsH.SYS_socket(), SocketsH.AF_NETLINK(), type, protocol);
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocate(SocketsH.sizeof__sockaddr_nl(), Integer.BYTES)
                    .address();
            Memory.putShort(address, (short) SocketsH.AF_NETLINK());
            Memory.putInt(address + SocketsH.sockaddr_nl__nl_groups(), groups);
            Libc.syscallChecked("bind", SocketsH.SYS_bind(), fd, address, SocketsH.sizeof__sockaddr_nl());
        } catch (NativeException e) {
            Libc.close(fd);
            throw e;
        }
    }

    /** Both {@code infiniband_verbs} and {@code infiniband}: a removal's first sign is from the former. */
    public static NetlinkFeed ofDevices() throws NativeException {
        return new NetlinkFeed(
                SocketsH.NETLINK_KOBJECT_UEVENT(), KERNEL_UEVENTS, message -> message.contains("SUBSYSTEM=infiniband"));
    }

    public static NetlinkFeed ofAddresses() throws NativeException {
        int groups = SocketsH.RTMGRP_LINK() | SocketsH.RTMGRP_IPV4_IFADDR() | SocketsH.RTMGRP_IPV6_IFADDR();
        return new NetlinkFeed(SocketsH.NETLINK_ROUTE(), groups, _ -> true);
    }

    @Override
    public int fd() {
        return fd;
    }

    @Override
    public boolean drain() {
        boolean news = false;
        try (Arena arena = Arena.ofConfined()) {
            long buffer = arena.allocate(BUFFER_BYTES).address();
            for (int i = 0; i < MESSAGES_PER_DRAIN; i++) {
                long length = Libc.syscall(SocketsH.SYS_read(), fd, buffer, BUFFER_BYTES);
                if (length < 0) {
                    // ENOBUFS says that messages were dropped, and any of them may have mattered.
                    return news || length == -Errno.ENOBUFS;
                }
                news |= matters.test(new String(Memory.getBytes(buffer, (int) length), StandardCharsets.ISO_8859_1));
            }
        }
        return news;
    }

    @Override
    public void close() {
        Libc.close(fd);
    }
}
