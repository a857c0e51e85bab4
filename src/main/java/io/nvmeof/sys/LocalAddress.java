package io.nvmeof.sys;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;

/** An IP address of one of this network namespace's interfaces. */
public record LocalAddress(InetAddress address, String interfaceName, int interfaceIndex) {
    public static List<LocalAddress> all() {
        try {
            return NetworkInterface.networkInterfaces()
                    .flatMap(link -> link.inetAddresses()
                            .map(ip -> new LocalAddress(
                                    SocketAddresses.ip(ip.getAddress(), link.getIndex()),
                                    link.getName(),
                                    link.getIndex())))
                    .toList();
        } catch (SocketException e) {
            // The JDK's way of saying that no interface has an address.
            return List.of();
        }
    }
}
