package io.nvmeof.fabric;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.transport.ListenAddress;
import java.net.InetSocketAddress;
import java.util.Map;

/** Where a connect request came from, and where it came in. */
record Origin(Listener listener, RdmaDevice device, InetSocketAddress remote) {
    Event event(EventType type, String reason, String cause) {
        return new Event(
                type,
                listener.name(),
                reason,
                Map.of("cause", cause, "device", device.name(), "hostAddress", ListenAddress.describe(remote)));
    }
}
