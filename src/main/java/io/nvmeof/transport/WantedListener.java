package io.nvmeof.transport;

import io.nvmeof.nvme.TransportType;
import org.jspecify.annotations.Nullable;

/**
 * A listener that should exist.
 *
 * @param address an IPv4 or IPv6 literal; a link-local one names its interface, as in {@code fe80::1%eth0}
 * @param probePort where to answer datagram (SIDR) requests, or null for nowhere
 * @param trafficClass the whole byte of the IP header for what the target sends, or null to set none
 */
public record WantedListener(
        String name,
        TransportType transport,
        String address,
        int port,
        @Nullable Integer probePort,
        @Nullable Integer trafficClass) {
    /** Throws {@link IllegalArgumentException} if the address is not a literal. */
    public WantedListener {
        ListenAddress.parse(address);
    }
}
