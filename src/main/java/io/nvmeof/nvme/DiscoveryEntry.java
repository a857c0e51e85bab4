package io.nvmeof.nvme;

import io.netty.util.NetUtil;
import java.net.Inet4Address;
import java.net.InetSocketAddress;

/** One entry of the discovery log: an address at which a subsystem is served. */
public record DiscoveryEntry(Kind kind, String nqn, int portId, TransportType transport, InetSocketAddress address) {
    /** The size of an entry, and of the log's header. */
    public static final int BYTES = 1024;

    public enum Kind {
        REFERRAL(1),
        SUBSYSTEM(2),
        THIS_DISCOVERY_SERVICE(3);

        private final int subtype;

        Kind(int subtype) {
            this.subtype = subtype;
        }
    }

    private static final int FAMILY_IPV4 = 1;
    private static final int FAMILY_IPV6 = 2;
    private static final int ADMIN_QUEUE_ENTRIES = 32;
    private static final int FLAG_RETURNS_THIS_LOG = 1;
    private static final int FLAG_PERSISTENT_CONNECTIONS = 1 << 1;
    private static final int QUEUE_PAIR_RELIABLE_CONNECTED = 1;
    private static final int PROVIDER_NOT_SPECIFIED = 1;
    private static final int RDMA_IP_CONNECTION_MANAGER = 1;

    public static Struct header(long generation, int entries) {
        return Struct.allocate(BYTES).u64(0, generation).u64(8, entries);
    }

    public Struct encode() {
        // Hosts compare addresses as text, in the form of RFC 5952. It has no scope, as ours means nothing to them.
        String host = NetUtil.toAddressString(address.getAddress());
        Struct entry = Struct.allocate(BYTES)
                .u8(0, transport.code())
                .u8(1, address.getAddress() instanceof Inet4Address ? FAMILY_IPV4 : FAMILY_IPV6)
                .u8(2, kind.subtype)
                .u16(4, portId)
                .u16(6, ConnectData.ANY_CONTROLLER)
                .u16(8, ADMIN_QUEUE_ENTRIES)
                .u16(10, kind == Kind.THIS_DISCOVERY_SERVICE ? FLAG_RETURNS_THIS_LOG | FLAG_PERSISTENT_CONNECTIONS : 0)
                .utf8(32, Integer.toString(address.getPort()))
                .utf8(256, nqn)
                .utf8(512, host);
        // For TCP these bytes name its security, and zero is none.
        return transport == TransportType.TCP
                ? entry
                : entry.u8(768, QUEUE_PAIR_RELIABLE_CONNECTED)
                        .u8(769, PROVIDER_NOT_SPECIFIED)
                        .u8(770, RDMA_IP_CONNECTION_MANAGER);
    }
}
