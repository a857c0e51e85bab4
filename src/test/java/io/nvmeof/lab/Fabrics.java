package io.nvmeof.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;

/** Makes and removes the guest's RDMA networks, all on addresses reserved for documentation. */
public final class Fabrics {
    static final List<String> RESOURCE_KINDS = List.of("pd", "cq", "qp", "cm_id", "mr", "ctx", "srq");

    private final Guest guest;

    Fabrics(Guest guest) {
        this.guest = guest;
    }

    /** {@code rxe0} on {@code d0} at 192.0.2.1, shared by host and target. */
    public Link softRoce() {
        return add(Provider.SOFT_ROCE, "rxe0", "d0", "192.0.2.1");
    }

    /** {@code siw0} on {@code d1} at 203.0.113.1, shared by host and target. */
    public Link softIwarp() {
        return add(Provider.SOFT_IWARP, "siw0", "d1", "203.0.113.1");
    }

    public Link add(Provider provider) {
        return provider == Provider.SOFT_ROCE ? softRoce() : softIwarp();
    }

    /** A device on a new dummy interface, whose IPv4 address gets a /24. */
    public Link add(Provider provider, String device, String netdev, String address) {
        guest.run("""
                ip link add %1$s mtu 9000 type dummy
                ip address add %2$s/24 dev %1$s
                ip link set %1$s up
                """, netdev, address);
        Link link = new Link(guest, provider, device, netdev, address);
        link.addDevice();
        return link;
    }

    /** The target has {@code rxet} on {@code t0} at 198.51.100.1, the host {@code rxeh} on {@code h0} at .2. */
    public Wire wire() {
        // Both addresses are local, so without these rules their packets would never cross the veth pair.
        guest.run("""
                sysctl -qw net.ipv4.conf.all.accept_local=1 net.ipv4.conf.all.arp_ignore=1
                ip -batch - <<END
                link add t0 mtu 9000 type veth peer name h0 mtu 9000
                address add 198.51.100.1/24 dev t0
                address add 198.51.100.2/24 dev h0
                link set t0 up
                link set h0 up
                rule add pref 10 iif lo from 198.51.100.2 to 198.51.100.1 lookup 11
                rule add pref 10 iif lo from 198.51.100.1 to 198.51.100.2 lookup 12
                route add 198.51.100.1 dev h0 table 11
                route add 198.51.100.2 dev t0 table 12
                END
                """);
        Wire wire = new Wire(
                new Link(guest, Provider.SOFT_ROCE, "rxet", "t0", "198.51.100.1"),
                new Link(guest, Provider.SOFT_ROCE, "rxeh", "h0", "198.51.100.2"));
        wire.target().addDevice();
        wire.host().addDevice();
        return wire;
    }

    /** The entries of {@code rdma resource show KIND}, the kernel's own included. */
    public List<JsonNode> resources(String kind) {
        // Some versions of iproute2 nest one array per device.
        return Json.parse(guest.run("rdma -j resource show %s", kind))
                .valueStream()
                .flatMap(entry -> entry.isArray() ? entry.valueStream() : Stream.of(entry))
                .toList();
    }

    /** Removes every RDMA device, network namespace and interface that a test made, in whatever way. */
    public void removeAll() {
        guest.run("""
                shopt -s nullglob
                for device in /sys/class/infiniband/*; do rdma link delete "${device##*/}"; done
                ip -all netns delete
                for netdev in /sys/devices/virtual/net/*/; do
                  name=$(basename "$netdev")
                  if [ "$name" != lo ] && [ -e "$netdev" ]; then ip link delete "$name"; fi
                done
                while ip rule delete pref 10 2>/dev/null; do :; done
                sysctl -qw net.ipv4.conf.all.accept_local=0 net.ipv4.conf.all.arp_ignore=0
                """);
    }

    void prepare() {
        guest.run("""
                modprobe dummy numdummies=0
                modprobe bonding max_bonds=0
                modprobe -a veth rdma_rxe siw rdma_ucm ib_uverbs
                ip rule add pref 100 lookup local
                ip rule delete pref 0
                """);
    }
}
