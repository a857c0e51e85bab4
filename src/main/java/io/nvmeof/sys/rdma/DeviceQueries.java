package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.DevicesH;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeFunction;
import io.nvmeof.sys.net.LocalAddress;
import io.nvmeof.sys.net.SocketAddresses;
import io.nvmeof.sys.rdma.DeviceDescription.Port;
import io.nvmeof.sys.rdma.DeviceDescription.Protocol;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Describes a device. An open one that is on its way out answers with errors, and is described as having no ports. */
final class DeviceQueries {
    private static final int GID_BYTES = 16;
    /** The kernel takes the table's length in bytes as a 16-bit number. */
    private static final int MOST_GIDS = 0xffff / DevicesH.sizeof__ibv_gid_entry();

    private static final int MTU_CODE_UNIT_BYTES = 128;

    private static final NativeFunction GET_GUID = NativeFunction.of(
            "ibv_get_device_guid", DevicesH.ibv_get_device_guid$address(), DevicesH.ibv_get_device_guid$descriptor());
    private static final NativeFunction QUERY_DEVICE = NativeFunction.of(
            "ibv_query_device", DevicesH.ibv_query_device$address(), DevicesH.ibv_query_device$descriptor());
    private static final NativeFunction QUERY_PORT = NativeFunction.of(
            "ibv_query_port", DevicesH.ibv_query_port$address(), DevicesH.ibv_query_port$descriptor());
    private static final NativeFunction QUERY_GIDS = NativeFunction.of(
            "_ibv_query_gid_table",
            DevicesH._ibv_query_gid_table$address(),
            DevicesH._ibv_query_gid_table$descriptor());

    private record Gid(int port, String text, InetAddress asAddress, int interfaceIndex) {}

    private DeviceQueries() {}

    static DeviceDescription describe(long context, List<LocalAddress> addresses, RdmaSysfs sysfs) {
        long device = Memory.getLong(context + DevicesH.ibv_context__device());
        String name = name(device, sysfs);
        try (Arena arena = Arena.ofConfined()) {
            SortedMap<Integer, Long> attributes = portAttributes(arena, context);
            List<Gid> gids = gids(arena, context, attributes.values());
            List<Port> ports = attributes.entrySet().stream()
                    .map(entry -> port(entry.getKey(), entry.getValue(), gids))
                    .toList();
            Protocol protocol = protocol(device, ports.stream().allMatch(Port::ethernet));
            Predicate<LocalAddress> leadsHere =
                    protocol == Protocol.ROCE ? hasGid(gids) : isOnInterface(gids, sysfs.interfaces(name));
            return new DeviceDescription(
                    context,
                    name,
                    guid(device),
                    protocol,
                    Memory.getInt(context + DevicesH.ibv_context__async_fd()),
                    ports,
                    addresses.stream()
                            .filter(leadsHere)
                            .map(LocalAddress::address)
                            .toList());
        }
    }

    /** @param what completes "RDMA device NAME ..." */
    static UnopenedDevice describeUnopened(long device, String what, RdmaSysfs sysfs) {
        String name = name(device, sysfs);
        return new UnopenedDevice(
                name, guid(device), protocol(device, sysfs.isEthernet(name)), "RDMA device " + name + " " + what);
    }

    private static String name(long device, RdmaSysfs sysfs) {
        return sysfs.deviceName(Memory.getString(device + DevicesH.ibv_device__dev_name()))
                .orElseGet(() -> Memory.getString(device + DevicesH.ibv_device__name()));
    }

    private static String guid(long device) {
        return inGroupsOfFour(HexFormat.of().toHexDigits(Long.reverseBytes(GET_GUID.call(device))));
    }

    private static Protocol protocol(long device, boolean ethernet) {
        if (Memory.getInt(device + DevicesH.ibv_device__transport_type()) == DevicesH.IBV_TRANSPORT_IWARP()) {
            return Protocol.IWARP;
        }
        return ethernet ? Protocol.ROCE : Protocol.INFINIBAND;
    }

    /** On RoCE a GID is an IP address. */
    private static Predicate<LocalAddress> hasGid(List<Gid> gids) {
        return local -> gids.stream()
                .anyMatch(gid -> gid.interfaceIndex() == local.interfaceIndex()
                        && gid.asAddress().equals(local.address()));
    }

    private static Predicate<LocalAddress> isOnInterface(List<Gid> gids, List<String> names) {
        return local -> names.contains(local.interfaceName())
                || gids.stream().anyMatch(gid -> gid.interfaceIndex() == local.interfaceIndex());
    }

    /** Each port's {@code ibv_port_attr}, by its number. */
    private static SortedMap<Integer, Long> portAttributes(Arena arena, long context) {
        SortedMap<Integer, Long> ports = new TreeMap<>();
        long device =
                arena.allocate(DevicesH.sizeof__ibv_device_attr(), Long.BYTES).address();
        if (QUERY_DEVICE.call(context, device) == 0) {
            int count = Byte.toUnsignedInt(Memory.getByte(device + DevicesH.ibv_device_attr__phys_port_cnt()));
            for (int number = 1; number <= count; number++) {
                long port = arena.allocate(DevicesH.sizeof__ibv_port_attr(), Long.BYTES)
                        .address();
                if (QUERY_PORT.call(context, number, port) == 0) {
                    ports.put(number, port);
                }
            }
        }
        return ports;
    }

    private static Port port(int number, long attributes, List<Gid> gids) {
        return new Port(
                number,
                Memory.getInt(attributes + DevicesH.ibv_port_attr__state()) == DevicesH.IBV_PORT_ACTIVE(),
                Memory.getByte(attributes + DevicesH.ibv_port_attr__link_layer()) == DevicesH.IBV_LINK_LAYER_ETHERNET(),
                MTU_CODE_UNIT_BYTES << Memory.getInt(attributes + DevicesH.ibv_port_attr__active_mtu()),
                // RoCE v1 and v2 each have an entry for the same GID.
                gids.stream()
                        .filter(gid -> gid.port() == number)
                        .map(Gid::text)
                        .distinct()
                        .toList());
    }

    private static List<Gid> gids(Arena arena, long context, Collection<Long> ports) {
        int tableLength = ports.stream()
                .mapToInt(port -> Memory.getInt(port + DevicesH.ibv_port_attr__gid_tbl_len()))
                .sum();
        int room = Math.clamp(tableLength, 1, MOST_GIDS);
        long entryBytes = DevicesH.sizeof__ibv_gid_entry();
        long table = arena.allocate(room * entryBytes, Long.BYTES).address();
        long count = QUERY_GIDS.call(context, table, room, 0, entryBytes);
        List<Gid> gids = new ArrayList<>();
        for (long entry = table; entry < table + count * entryBytes; entry += entryBytes) {
            byte[] gid = Memory.getBytes(entry + DevicesH.ibv_gid_entry__gid(), GID_BYTES);
            gids.add(new Gid(
                    Memory.getInt(entry + DevicesH.ibv_gid_entry__port_num()),
                    inGroupsOfFour(HexFormat.of().formatHex(gid)),
                    SocketAddresses.ip(gid, 0),
                    Memory.getInt(entry + DevicesH.ibv_gid_entry__ndev_ifindex())));
        }
        return gids;
    }

    /** As sysfs writes GUIDs and GIDs. */
    private static String inGroupsOfFour(String digits) {
        return IntStream.range(0, digits.length() / 4)
                .mapToObj(group -> digits.substring(4 * group, 4 * group + 4))
                .collect(Collectors.joining(":"));
    }
}
