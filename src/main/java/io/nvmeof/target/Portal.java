package io.nvmeof.target;

import io.nvmeof.nvme.AnaState;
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
}
