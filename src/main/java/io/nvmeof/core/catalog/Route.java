package io.nvmeof.core.catalog;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Map;

/**
 * The way by which a queue's host came.
 *
 * @param local the address that the host reached, never a wildcard
 */
public record Route(String listener, String device, InetSocketAddress local, InetSocketAddress remote) {
    public Map<String, String> eventDetails(String hostNqn, String subsystemNqn) {
        return Map.of(
                "hostNqn", hostNqn,
                "subsystemNqn", subsystemNqn,
                "hostAddress", NetUtil.toAddressString(remote.getAddress()),
                "listener", listener,
                "device", device);
    }
}
