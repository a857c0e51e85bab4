package io.nvmeof.fabric;

import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.transport.WantedListener;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The configured listeners, kept in step with the configuration and with the devices. */
final class Listeners implements DeviceClient {
    private final Function<WantedListener, Listener> factory;
    private final Connections connections;
    private final Map<String, Listener> byName = new TreeMap<>();

    Listeners(Function<WantedListener, Listener> factory, Connections connections) {
        this.factory = factory;
        this.connections = connections;
    }

    Collection<Listener> all() {
        return byName.values();
    }

    /** Takes no new address. The next {@link #reconcile} binds, so that listeners can swap their addresses in one step. */
    void apply(List<WantedListener> specs) {
        Map<String, WantedListener> wanted =
                specs.stream().collect(Collectors.toMap(WantedListener::name, spec -> spec));
        for (Listener listener : List.copyOf(all())) {
            WantedListener spec = wanted.get(listener.name());
            if (spec == null) {
                remove(listener, "listener " + listener.name() + " was removed");
            } else if (!listener.hasAddressOf(spec)) {
                remove(listener, "listener " + listener.name() + " was given another address");
            }
        }
        for (WantedListener spec : specs) {
            Listener listener = byName.computeIfAbsent(spec.name(), name -> factory.apply(spec));
            listener.setProbePort(spec.probePort());
            listener.setTrafficClass(spec.trafficClass());
        }
        bindings().forEach(Binding::retryNow);
    }

    void removeAll(String reason) {
        List.copyOf(all()).forEach(listener -> remove(listener, reason));
    }

    private void remove(Listener listener, String reason) {
        byName.remove(listener.name());
        listener.close(reason);
        connections.closeAllOf(listener, reason);
    }

    void reconcile() {
        all().forEach(Listener::reconcile);
    }

    /** A listener that waits for its address may get it on any device, and heals sooner on one that is still set up. */
    boolean mayUse(RdmaDevice device) {
        return all().stream()
                .map(Listener::children)
                .anyMatch(children -> children.isEmpty() || children.contains(device));
    }

    long nanosUntilDue() {
        return bindings().mapToLong(Binding::nanosUntilDue).min().orElse(Long.MAX_VALUE);
    }

    Optional<Listener> owning(long id) {
        return all().stream()
                .filter(listener -> listener.bindings().stream().anyMatch(binding -> binding.hasId(id)))
                .findFirst();
    }

    void onEvent(CmEvent event) {
        bindings().filter(binding -> binding.hasId(event.id())).findFirst().ifPresent(owner -> owner.onEvent(event));
    }

    @Override
    public void added(RdmaDevice device) {
        bindings().forEach(Binding::retryNow);
    }

    @Override
    public void removed(RdmaDevice device, Runnable done) {
        bindings().forEach(binding -> binding.deviceRemoved(device));
        done.run();
    }

    @Override
    public void scanned(boolean changed) {
        bindings().forEach(Binding::followAddress);
        if (changed) {
            bindings().forEach(Binding::retryNow);
        }
    }

    private Stream<Binding> bindings() {
        return all().stream().flatMap(listener -> listener.bindings().stream());
    }
}
