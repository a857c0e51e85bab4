package io.nvmeof.fabric;

import static java.util.Objects.requireNonNull;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.sys.rdma.ConnectionManager.Service;
import io.nvmeof.transport.ListenAddress;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.ListenerStatus.State;
import io.nvmeof.transport.WantedListener;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One configured listener: its binding, its probe's binding, and what the operator is told of them. */
final class Listener {
    private record Condition(State state, @Nullable String reason) {}

    private final String name;
    private final ListenAddress address;
    private final Binding.Fabric fabric;
    private final Attachments attachments;
    private final FabricCounters counters;
    private final EventSink events;
    private final Binding main;

    private @Nullable Binding probe;
    private boolean wasBound;
    private @Nullable State reported;
    private @Nullable State reportedProbe;
    private List<RdmaDevice> reportedChildren = List.of();

    Listener(
            WantedListener spec,
            Binding.Fabric fabric,
            Attachments attachments,
            FabricCounters counters,
            EventSink events) {
        this.name = spec.name();
        this.address = ListenAddress.parse(spec.address());
        this.fabric = fabric;
        this.attachments = attachments;
        this.counters = counters;
        this.events = events;
        this.main = new Binding(fabric, Service.CONNECTED, address, spec.port());
    }

    String name() {
        return name;
    }

    boolean hasAddressOf(WantedListener spec) {
        return address.equals(ListenAddress.parse(spec.address())) && main.port() == spec.port();
    }

    void setProbePort(@Nullable Integer port) {
        if (Objects.equals(port, probe == null ? null : probe.port())) {
            return;
        }
        if (probe != null) {
            probe.drop("the probe port changed");
        }
        probe = port == null ? null : new Binding(fabric, Service.DATAGRAM, address, port);
        reportedProbe = null;
    }

    @Nullable
    Integer trafficClass() {
        return main.trafficClass();
    }

    void setTrafficClass(@Nullable Integer trafficClass) {
        main.setTrafficClass(trafficClass);
    }

    List<Binding> bindings() {
        return probe == null ? List.of(main) : List.of(main, probe);
    }

    boolean isProbe(long id) {
        return probe != null && probe.hasId(id);
    }

    List<RdmaDevice> children() {
        return main.children();
    }

    void reconcile() {
        children().forEach(attachments::use);
        if (reported != null) {
            // An id that is lost and made again in one turn is still two transitions.
            report();
        }
        if (main.bindIfDue()) {
            if (wasBound) {
                counters.rebinds.increment();
            }
            wasBound = true;
        }
        children().forEach(attachments::use);
        report();
        if (probe != null) {
            if (reportedProbe != null) {
                reportProbe(probe);
            }
            probe.bindIfDue();
            reportProbe(probe);
        }
    }

    void close(String reason) {
        bindings().forEach(binding -> binding.drop(reason));
        events.emit(new Event(EventType.LISTENER_REMOVED, name, reason));
    }

    ListenerStatus status(int connections) {
        Condition condition = condition();
        List<RdmaDevice> children = children();
        Condition ofProbe = probe == null ? null : probeCondition(probe);
        return new ListenerStatus(
                name,
                condition.state(),
                condition.reason(),
                children.stream().map(RdmaDevice::name).sorted().toList(),
                children.stream().anyMatch(child -> hindrance(child) == null),
                connections,
                ofProbe == null ? null : new ListenerStatus.Probe(ofProbe.state(), ofProbe.reason()));
    }

    private Condition condition() {
        List<RdmaDevice> children = children();
        if (children.isEmpty()) {
            return new Condition(State.WAITING, main.whyIdle());
        }
        boolean usable = children.stream().anyMatch(child -> attachments.problem(child) == null);
        String hindrances =
                children.stream().map(this::hindrance).filter(Objects::nonNull).collect(Collectors.joining("; "));
        return new Condition(usable ? State.LISTENING : State.WAITING, hindrances.isEmpty() ? null : hindrances);
    }

    private @Nullable String hindrance(RdmaDevice child) {
        String problem = attachments.problem(child);
        return problem == null ? main.whyNoLink(child) : problem;
    }

    private static Condition probeCondition(Binding probe) {
        List<RdmaDevice> children = probe.children();
        if (children.stream().anyMatch(RdmaDevice::hasDatagramService)) {
            return new Condition(State.LISTENING, null);
        }
        return new Condition(State.WAITING, children.isEmpty() ? probe.whyIdle() : "iWARP has no datagram service");
    }

    private void report() {
        Condition condition = condition();
        if (condition.state() != reported) {
            announce(condition, main, EventType.LISTENER_LISTENING, EventType.LISTENER_WAITING);
        }
        reported = condition.state();
        if (address.isWildcard()) {
            List<RdmaDevice> children = children();
            announceEach(reportedChildren, children, EventType.LISTENER_CHILD_REMOVED, "no longer listens on ");
            announceEach(children, reportedChildren, EventType.LISTENER_CHILD_ADDED, "listens on ");
            reportedChildren = children;
        }
    }

    private void reportProbe(Binding binding) {
        Condition condition = probeCondition(binding);
        if (condition.state() != reportedProbe) {
            announce(condition, binding, EventType.PROBE_LISTENING, EventType.PROBE_WAITING);
        }
        reportedProbe = condition.state();
    }

    private void announce(Condition condition, Binding binding, EventType listening, EventType waiting) {
        String where = address.withPort(binding.port());
        Map<String, String> details = Map.of("address", where);
        if (condition.state() == State.WAITING) {
            events.emit(new Event(waiting, name, requireNonNull(condition.reason()), details));
        } else {
            String devices = binding.children().stream().map(RdmaDevice::name).collect(Collectors.joining(", "));
            events.emit(new Event(listening, name, "listening on " + where + " through " + devices, details));
        }
    }

    private void announceEach(List<RdmaDevice> these, List<RdmaDevice> except, EventType type, String words) {
        for (RdmaDevice child : these) {
            if (!except.contains(child)) {
                events.emit(new Event(type, name, words + child.name(), Map.of("device", child.name())));
            }
        }
    }
}
