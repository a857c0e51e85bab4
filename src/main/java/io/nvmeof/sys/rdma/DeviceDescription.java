package io.nvmeof.sys.rdma;

import java.net.InetAddress;
import java.util.List;

/**
 * An open RDMA device, as one scan found it.
 *
 * @param context its {@code ibv_context}: the only identity, as a device that returns has its old name and GUID
 * @param asyncFd the non-blocking descriptor that is readable while an asynchronous event waits
 * @param addresses the IP addresses known to lead to it
 */
public record DeviceDescription(
        long context,
        String name,
        String guid,
        Protocol protocol,
        int asyncFd,
        List<Port> ports,
        List<InetAddress> addresses) {

    public static final String NO_GUID = "0000:0000:0000:0000";

    public enum Protocol {
        ROCE,
        INFINIBAND,
        IWARP
    }

    /** A port, with its active RDMA MTU in bytes. */
    public record Port(int number, boolean active, boolean ethernet, int mtu, List<String> gids) {}
}
