package io.nvmeof.core.catalog;

import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.DiscoveryEntry;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TransportType;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** The discovery log, which shows a host only what it may use. */
public final class DiscoveryLog {
    private record Port(int id, String listener, TransportType transport, InetSocketAddress address) {}

    private DiscoveryLog() {}

    /** Returns a status. Only the entries in the piece that the host reads are encoded. */
    public static int read(Catalog catalog, Route route, String hostNqn, long offset, Struct out) {
        List<DiscoveryEntry> entries = entries(catalog, route, hostNqn);
        if (offset > (entries.size() + 1L) * DiscoveryEntry.BYTES) {
            return Status.INVALID_FIELD;
        }
        out.overlay(-offset, DiscoveryEntry.header(catalog.discoveryGeneration(), entries.size()));
        for (int i = (int) Math.max(0, offset / DiscoveryEntry.BYTES - 1); i < entries.size(); i++) {
            long position = (i + 1L) * DiscoveryEntry.BYTES - offset;
            if (position >= out.size()) {
                break;
            }
            out.overlay(position, entries.get(i).encode());
        }
        return Status.SUCCESS;
    }

    public static List<DiscoveryEntry> entries(Catalog catalog, Route route, String hostNqn) {
        List<Port> ports = ports(catalog, route);
        var entries = new ArrayList<DiscoveryEntry>();
        for (Port port : ports) {
            if (port.listener().equals(route.listener())) {
                entries.add(new DiscoveryEntry(
                        DiscoveryEntry.Kind.THIS_DISCOVERY_SERVICE,
                        ConnectData.DISCOVERY_NQN,
                        port.id(),
                        port.transport(),
                        port.address()));
            }
        }
        for (Subsystem subsystem : catalog.subsystems()) {
            if (subsystem.allows(hostNqn)) {
                for (Port port : ports) {
                    if (subsystem.isServedOn(port.listener())) {
                        entries.add(new DiscoveryEntry(
                                DiscoveryEntry.Kind.SUBSYSTEM,
                                subsystem.nqn(),
                                port.id(),
                                port.transport(),
                                port.address()));
                    }
                }
            }
        }
        for (Referral referral : catalog.referrals()) {
            if (referral.isListedOn(route.listener())) {
                entries.add(new DiscoveryEntry(
                        DiscoveryEntry.Kind.REFERRAL,
                        ConnectData.DISCOVERY_NQN,
                        referral.portId(),
                        referral.transport(),
                        referral.address()));
            }
        }
        return entries;
    }

    /**
     * The host's own listener comes first, as it is known to be reachable. A wildcard stands for the address that the
     * host reached.
     */
    private static List<Port> ports(Catalog catalog, Route route) {
        InetAddress reached = route.local().getAddress();
        // The kernel reports the reached address without its scope, so only the listener tells the host's link.
        Portal entered = catalog.portal(route.listener());
        int link = entered == null ? 0 : entered.link();
        boolean listsOthers = entered != null && entered.listsOthers();
        var ports = new ArrayList<Port>();
        for (Portal portal : catalog.portals()) {
            InetAddress bound = portal.address().getAddress();
            boolean own = portal.name().equals(route.listener());
            if (own || (listsOthers && isUsable(portal, reached, link))) {
                var address = new InetSocketAddress(
                        bound.isAnyLocalAddress() ? reached : bound,
                        portal.address().getPort());
                ports.add(
                        own ? 0 : ports.size(), new Port(portal.portId(), portal.name(), portal.transport(), address));
            }
        }
        return ports;
    }

    /** A wildcard of the other family is no use to the host, and nor is a link-local address on another link. */
    private static boolean isUsable(Portal portal, InetAddress reached, int link) {
        InetAddress bound = portal.address().getAddress();
        if (bound.isAnyLocalAddress()) {
            return (bound instanceof Inet4Address) == (reached instanceof Inet4Address);
        }
        return !(bound instanceof Inet6Address && bound.isLinkLocalAddress()) || (link != 0 && portal.link() == link);
    }
}
