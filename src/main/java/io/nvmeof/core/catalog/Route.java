package io.nvmeof.core.catalog;

import io.netty.util.NetUtil;
import io.nvmeof.nvme.TransportType;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The way by which a queue's host came.
 *
 * @param device null on a transport that has none
 * @param local the address that the host reached, never a wildcard
 */
public record Route(
        String listener,
        TransportType transport,
        @Nullable String device,
        InetSocketAddress local,
        InetSocketAddress remote) {
    public Map<String, String> eventDetails(String hostNqn, String subsystemNqn) {
        Map<String, String> details = new HashMap<>(Map.of(
                "hostNqn",
                hostNqn,
                "subsystemNqn",
                subsystemNqn,
                "hostAddress",
                NetUtil.toAddressString(remote.getAddress()),
                "listener",
                listener,
                "transport",
                transport.name().toLowerCase(Locale.ROOT)));
        if (device != null) {
            details.put("device", device);
        }
        return details;
    }
}
