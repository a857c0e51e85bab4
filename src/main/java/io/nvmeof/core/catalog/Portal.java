package io.nvmeof.core.catalog;

import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.TransportType;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.Map;

/**
 * A listener, as hosts see it.
 *
 * @param address may be a wildcard
 * @param listsOthers whether its discovery log also has the paths through other listeners
 * @param anaStates by group; a group that is not named is optimized
 */
public record Portal(
        String name,
        int portId,
        TransportType transport,
        InetSocketAddress address,
        boolean listsOthers,
        Map<Integer, AnaState> anaStates) {
    /** What discovery depends on. It has the link, which the equality of addresses leaves out. */
    record Listing(
            String name,
            int portId,
            TransportType transport,
            InetSocketAddress address,
            int link,
            boolean listsOthers) {}

    public Portal {
        anaStates = Map.copyOf(anaStates);
    }

    Listing listing() {
        return new Listing(name, portId, transport, address, link(), listsOthers);
    }

    /** The index of the interface of a link-local address; 0 for other addresses, and while no interface has it. */
    int link() {
        return address.getAddress() instanceof Inet6Address ip ? ip.getScopeId() : 0;
    }
}
