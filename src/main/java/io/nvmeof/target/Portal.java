package io.nvmeof.target;

import io.nvmeof.nvme.AnaState;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.util.Map;

/**
 * A listener, as hosts see it.
 *
 * @param address may be a wildcard
 * @param anaStates by group; a group that is not named is optimized
 */
public record Portal(String name, InetSocketAddress address, Map<Integer, AnaState> anaStates) {
    public Portal {
        anaStates = Map.copyOf(anaStates);
    }

    /** The index of the interface of a link-local address; 0 for other addresses, and while no interface has it. */
    int link() {
        return address.getAddress() instanceof Inet6Address ip ? ip.getScopeId() : 0;
    }
}
