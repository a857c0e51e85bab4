package io.nvmeof.monitoring;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.field.Fields;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.core.ControllerStatus;
import io.nvmeof.core.Target;
import io.nvmeof.core.counters.TrafficSum;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.PortCounter;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.TransportTotals;
import io.nvmeof.transport.Transports;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The meters of listeners, devices and connections. No label takes its value from a host. */
@Singleton
record FabricMeters(Transports fabric, QueueTable queues, Target target, ControlPlane control) {

    void addTo(Scrape scrape) {
        TransportStatus status = fabric.status();
        addListeners(scrape, status.listeners());
        addAnaStates(scrape, control.configuration());
        Map<TransportType, TransportTotals> totals = new EnumMap<>(TransportType.class);
        fabric.all().forEach(transport -> totals.put(transport.type(), transport.totals()));
        List<ControllerStatus> controllers = target.controllers();
        addDevices(
                scrape,
                status,
                totals.values().stream().flatMap(each -> each.ports().stream()).toList());
        addConnections(scrape, controllers);
        addCounters(scrape, totals.values());
        addByTransport(scrape, controllers, totals);
    }

    private static void addListeners(Scrape scrape, List<ListenerStatus> listeners) {
        var byState = scrape.gauge("listeners", "Listeners, by state.", "state");
        byState.addEach(ListenerStatus.State.values(), listeners.stream().map(ListenerStatus::state));
        var reachable = scrape.gauge("listener_reachable", "1 if it listens where there is a link.", "listener");
        var children = scrape.gauge("listener_children", "The RDMA devices on which it listens.", "listener");
        for (ListenerStatus listener : listeners) {
            reachable.add(listener.reachable() ? 1 : 0, listener.name());
            children.add(listener.children().size(), listener.name());
        }
    }

    private static void addAnaStates(Scrape scrape, Configuration config) {
        Set<Integer> inUse = new TreeSet<>();
        config.forEachNamespace((_, namespace) -> inUse.add(namespace.anaGroup()));
        var states = scrape.gauge(
                "listener_ana_state",
                "1 for the state of each ANA group that has a namespace.",
                "listener",
                "group",
                "state");
        for (ListenerConfig listener : config.listeners().values()) {
            for (int group : inUse) {
                AnaState state = config.policies().isDrained()
                        ? AnaState.INACCESSIBLE
                        : listener.anaStates().getOrDefault(group, AnaState.OPTIMIZED);
                states.add(1, listener.name(), Integer.toString(group), Fields.label(state));
            }
        }
    }

    private static void addDevices(Scrape scrape, TransportStatus status, List<PortCounter> counters) {
        var byState =
                scrape.gauge("devices", "RDMA devices, by state; a lost one was removed and is not back.", "state");
        byState.addEach(DeviceStatus.State.values(), status.devices().stream().map(DeviceStatus::state));
        byState.add(status.lostDevices().size(), "lost");
        var ports = scrape.counter(
                "port_errors", "The kernel's error and retransmit counters.", "device", "port", "counter");
        for (PortCounter counter : counters) {
            ports.add(counter.value(), counter.device(), Integer.toString(counter.port()), counter.name());
        }
    }

    private void addConnections(Scrape scrape, List<ControllerStatus> controllers) {
        scrape.gauge("connections", "Controllers, those of discovery included.").add(controllers.size());
        scrape.gauge("queues", "Queues, admin queues included.")
                .add(Stream.of(TransportType.values())
                        .mapToInt(queues::connected)
                        .sum());
        Map<String, Long> counts = controllers.stream()
                .collect(Collectors.groupingBy(ControllerStatus::subsystemNqn, Collectors.counting()));
        var bySubsystem = scrape.gauge("subsystem_connections", "Controllers of one subsystem.", "subsystem");
        control.configuration()
                .subsystems()
                .keySet()
                .forEach(nqn -> bySubsystem.add(counts.getOrDefault(nqn, 0L), nqn));
    }

    private static void addCounters(Scrape scrape, Collection<TransportTotals> all) {
        scrape.counter("cm_events", "Connection-manager events.", "type").addAll(merge(all, TransportTotals::events));
        scrape.counter("connect_accepts", "Connect requests that were accepted.")
                .add(sum(all, TransportTotals::accepts));
        scrape.counter("connect_rejects", "Connect requests that the target rejected.", "reason")
                .addAll(merge(all, TransportTotals::rejects));
        scrape.counter("connect_abandoned", "Connections that their host gave up during set-up.", "reason")
                .addAll(merge(all, TransportTotals::abandoned));
        scrape.counter("connect_failures", "Connect requests lost to a failed call on the target.")
                .add(sum(all, TransportTotals::setupFailures));
        scrape.counter("listener_probes", "Datagram requests answered on probe ports.")
                .add(sum(all, TransportTotals::probes));
        scrape.counter("listener_rebinds", "Times that a listener was bound again.")
                .add(sum(all, TransportTotals::rebinds));
        scrape.counter("data_digest_errors", "PDUs whose data did not match its digest.")
                .add(sum(all, TransportTotals::damagedData));
    }

    private static long sum(Collection<TransportTotals> all, ToLongFunction<TransportTotals> count) {
        return all.stream().mapToLong(count).sum();
    }

    private static Map<String, Long> merge(
            Collection<TransportTotals> all, Function<TransportTotals, Map<String, Long>> counts) {
        Map<String, Long> merged = new TreeMap<>();
        all.forEach(each -> counts.apply(each).forEach((label, count) -> merged.merge(label, count, Long::sum)));
        return merged;
    }

    private void addByTransport(
            Scrape scrape, List<ControllerStatus> controllers, Map<TransportType, TransportTotals> totals) {
        var connections = scrape.gauge("transport_connections", "Controllers of one transport.", "transport");
        var queueCounts = scrape.gauge("transport_queues", "Queues of one transport.", "transport");
        var accepts = scrape.counter("transport_accepts", "Connect requests that it accepted.", "transport");
        var rejects = scrape.counter("transport_rejects", "Connect requests that it rejected.", "transport");
        var commands = scrape.counter("transport_commands", "Commands of all kinds that came by it.", "transport");
        var bytes = scrape.counter("transport_bytes", "Data that its I/O commands moved.", "transport", "operation");
        totals.forEach((type, own) -> {
            String label = Scrape.label(type);
            TrafficSum traffic = target.trafficOf(type);
            connections.add(
                    controllers.stream()
                            .filter(controller -> controller.route().transport() == type)
                            .count(),
                    label);
            queueCounts.add(queues.connected(type), label);
            accepts.add(own.accepts(), label);
            rejects.add(
                    own.rejects().values().stream().mapToLong(count -> count).sum(), label);
            commands.add(traffic.commands(), label);
            bytes.add(traffic.readBytes(), label, "read");
            bytes.add(traffic.writtenBytes(), label, "write");
        });
    }
}
