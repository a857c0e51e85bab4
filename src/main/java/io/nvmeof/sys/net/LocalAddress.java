package io.nvmeof.sys.net;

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

    /** Whether the interface of this index is up and has a carrier. */
    public static boolean hasLink(int interfaceIndex) {
        try {
            NetworkInterface link = NetworkInterface.getByIndex(interfaceIndex);
            return link != null && link.isUp();
        } catch (SocketException gone) {
            return false;
        }
    }
}
