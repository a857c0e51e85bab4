package io.nvmeof.transport;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** All transports together. Any thread may call it. */
public record Transports(List<Transport> all) {
    public void start() {
        all.forEach(Transport::start);
    }

    /** Gives each transport its own of these listeners. */
    public CompletableFuture<Void> apply(List<WantedListener> listeners) {
        return onEach(transport -> transport.apply(listeners.stream()
                .filter(listener -> listener.transport() == transport.type())
                .toList()));
    }

    public CompletableFuture<Void> stop() {
        return onEach(Transport::stop);
    }

    public TransportStatus status() {
        List<TransportStatus> each = all.stream().map(Transport::status).toList();
        return new TransportStatus(
                each.stream()
                        .flatMap(status -> status.listeners().stream())
                        .sorted(Comparator.comparing(ListenerStatus::name))
                        .toList(),
                each.stream().flatMap(status -> status.devices().stream()).toList(),
                each.stream().flatMap(status -> status.lostDevices().stream()).toList());
    }

    private CompletableFuture<Void> onEach(Function<Transport, CompletableFuture<Void>> call) {
        return CompletableFuture.allOf(all.stream().map(call).toArray(CompletableFuture[]::new));
    }
}
