package io.nvmeof.transport;

import java.util.List;
import java.util.Optional;

/** An immutable snapshot of a transport. Listeners and devices are sorted by name. */
public record TransportStatus(
        List<ListenerStatus> listeners, List<DeviceStatus> devices, List<LostDevice> lostDevices) {
    public static final TransportStatus EMPTY = new TransportStatus(List.of(), List.of(), List.of());

    public Optional<ListenerStatus> listener(String name) {
        return listeners.stream()
                .filter(listener -> listener.name().equals(name))
                .findFirst();
    }
}
