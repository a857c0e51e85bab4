package io.nvmeof.transport;

import io.netty.util.NetUtil;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.LocalAddress;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A listener's IP address. The zone stays a name, because its interface may come late or return with another index.
 *
 * @param zone an interface's name or index, or empty
 */
public record ListenAddress(InetAddress ip, String zone) {
    public static ListenAddress parse(String text) {
        int percent = text.indexOf('%');
        return percent < 0
                ? new ListenAddress(InetAddress.ofLiteral(text), "")
                : new ListenAddress(InetAddress.ofLiteral(text.substring(0, percent)), text.substring(percent + 1));
    }

    public boolean isWildcard() {
        return ip.isAnyLocalAddress();
    }

    public boolean needsZone() {
        return ip instanceof Inet6Address && ip.isLinkLocalAddress();
    }

    /** The indexes of the interfaces that have this address. */
    public SortedSet<Integer> interfacesIn(List<LocalAddress> addresses) {
        SortedSet<Integer> indexes = new TreeSet<>();
        for (LocalAddress local : addresses) {
            if (local.address().equals(ip) && isInZone(local)) {
                indexes.add(local.interfaceIndex());
            }
        }
        return indexes;
    }

    private boolean isInZone(LocalAddress local) {
        return zone.isEmpty()
                || zone.equals(local.interfaceName())
                || zone.equals(Integer.toString(local.interfaceIndex()));
    }

    /** @param interfaces from {@link #interfacesIn}; while it is empty, a link-local address gets no scope */
    public InetSocketAddress socketAddress(int port, SortedSet<Integer> interfaces) {
        if (!needsZone() || interfaces.isEmpty()) {
            return new InetSocketAddress(ip, port);
        }
        try {
            return new InetSocketAddress(Inet6Address.getByAddress(null, ip.getAddress(), interfaces.first()), port);
        } catch (UnknownHostException e) {
            throw new AssertionError("an IPv6 address has 16 bytes", e);
        }
    }

    public String withPort(int port) {
        return (ip instanceof Inet6Address ? "[" + this + "]" : toString()) + ":" + port;
    }

    public static String describe(InetSocketAddress address) {
        return new ListenAddress(address.getAddress(), "").withPort(address.getPort());
    }

    public String absence() {
        return "address " + this + " is not on any network interface";
    }

    /** Why a listener could not take a port of this address. */
    public String explain(NativeException failure, int port) {
        if (failure.errno() == Errno.EADDRNOTAVAIL) {
            return absence();
        }
        if (failure.errno() == Errno.EADDRINUSE) {
            return withPort(port) + " is in use by another listener or process";
        }
        if (failure.errno() == Errno.EACCES) {
            return "port " + port + " needs the capability NET_BIND_SERVICE";
        }
        return "cannot listen on " + withPort(port) + ": " + failure.getMessage();
    }

    @Override
    public String toString() {
        return NetUtil.toAddressString(ip) + (zone.isEmpty() ? "" : "%" + zone);
    }
}
