package io.nvmeof.transport;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.TransportType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Stands for a transport that this machine cannot run, and gives the reason as the status of each of its listeners. */
public final class AbsentTransport implements Transport {
    private final TransportType type;
    private final String reason;
    private final EventSink events;
    private volatile TransportStatus status = TransportStatus.EMPTY;

    public AbsentTransport(TransportType type, String reason, EventSink events) {
        this.type = type;
        this.reason = reason;
        this.events = events;
    }

    @Override
    public TransportType type() {
        return type;
    }

    @Override
    public void start() {}

    @Override
    public CompletableFuture<Void> apply(List<WantedListener> listeners) {
        List<ListenerStatus> waiting = new ArrayList<>();
        for (WantedListener listener : listeners) {
            if (status.listener(listener.name()).isEmpty()) {
                events.emit(new Event(EventType.LISTENER_WAITING, listener.name(), reason));
            }
            waiting.add(new ListenerStatus(
                    listener.name(), ListenerStatus.State.WAITING, reason, List.of(), false, 0, null));
        }
        status = new TransportStatus(List.copyOf(waiting), List.of(), List.of());
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public CompletableFuture<Void> stop() {
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public TransportStatus status() {
        return status;
    }

    @Override
    public TransportTotals totals() {
        return new TransportTotals(0, Map.of(), Map.of(), 0, 0, 0, 0, Map.of(), List.of());
    }

    @Override
    public Pulse pulse() {
        return new Pulse(type.name(), Duration.ZERO, Optional.empty());
    }
}
