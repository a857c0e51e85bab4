package io.nvmeof.fabric;

import static io.nvmeof.fabric.SimulatedKernel.check;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.fabric.SimulatedKernel.CmId;
import io.nvmeof.fabric.SimulatedKernel.Nic;
import io.nvmeof.sys.rdma.ConnectionManager.Service;
import io.nvmeof.sys.rdma.DeviceDescription;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.ListenAddress;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.WantedListener;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What must hold of a simulated fabric once it has had time to heal. The simulated calls check the rest as they go. */
final class Invariants {
    private Invariants() {}

    static void checkAtRest(SimulatedFabric fabric, List<WantedListener> specs) {
        SimulatedKernel kernel = fabric.kernel;
        for (SimulatedKernel.Device device : kernel.devices) {
            check(device.isListed() || !device.held, "a removed device is kept open");
            check(
                    device.shares <= (device.works() && !specs.isEmpty() ? 1 : 0),
                    "the data path is kept on a device for nothing");
        }
        for (CmId id : kernel.ids) {
            check(id.device == null || id.device.works(), "an id is kept on a device that is gone");
            check(id.listening || (id.accepted && id.queue != null), "an id is leaked");
            check(!id.doomed, "a dead connection is kept");
        }
        TransportStatus status = fabric.loop.status();
        check(status.listeners().size() == specs.size(), "the status has the wrong listeners");
        check(
                status.devices().stream().mapToInt(DeviceStatus::connections).sum()
                        == kernel.connections().size(),
                "the status has the wrong number of connections");
        Map<CmId, Integer> requests = new LinkedHashMap<>();
        for (WantedListener spec : specs) {
            checkListener(fabric, spec, status.listener(spec.name()).orElseThrow(), requests);
        }
        fabric.runFor(Duration.ofMillis(1));
        requests.forEach((request, trafficClass) -> {
            check(request.accepted, "a good request is not accepted");
            check(Objects.equals(request.trafficClass, trafficClass), "a connection is in the wrong traffic class");
        });
    }

    private static void checkListener(
            SimulatedFabric fabric, WantedListener spec, ListenerStatus status, Map<CmId, Integer> requests) {
        SimulatedKernel kernel = fabric.kernel;
        ListenAddress address = ListenAddress.parse(spec.address());
        List<Nic> homes = kernel.nics.stream()
                .filter(nic -> nic.device != null && nic.device.works())
                .filter(nic -> address.isWildcard() || kernel.addresses.get(address.ip()) == nic)
                .filter(nic -> address.zone().isEmpty() || address.zone().equals(nic.name))
                .toList();
        boolean serves = !homes.isEmpty() && !kernel.portsOfOthers.contains(spec.port());
        check((status.state() == ListenerStatus.State.LISTENING) == serves, "a listener is in the wrong state");
        check(serves || status.reason() != null, "a listener waits with no reason");
        List<String> children =
                serves ? homes.stream().map(nic -> nic.name).sorted().toList() : List.of();
        check(status.children().equals(children), "a listener's children differ from the kernel's");
        check(
                status.reachable() == (serves && homes.stream().anyMatch(nic -> nic.device.linkUp)),
                "a listener's link state is wrong");
        check(
                lastTransition(fabric.events, spec.name())
                        == (serves ? EventType.LISTENER_LISTENING : EventType.LISTENER_WAITING),
                "a listener's last event is not its state");
        kernel.addresses.forEach((ip, nic) -> {
            if (homes.contains(nic) && SimulatedKernel.overlap(address.ip(), ip)) {
                if (serves) {
                    requests.put(
                            heard(kernel.request(Service.CONNECTED, ip, spec.port()), "a listener is deaf"),
                            spec.trafficClass());
                }
                if (spec.probePort() != null && nic.protocol != DeviceDescription.Protocol.IWARP) {
                    requests.put(
                            heard(kernel.request(Service.DATAGRAM, ip, spec.probePort()), "a probe is deaf"), null);
                }
            }
        });
    }

    private static CmId heard(CmId request, String violation) {
        check(request != null, violation);
        return request;
    }

    private static EventType lastTransition(List<Event> events, String listener) {
        EventType last = EventType.LISTENER_REMOVED;
        for (Event event : events) {
            boolean isTransition = switch (event.type()) {
                case LISTENER_LISTENING, LISTENER_WAITING, LISTENER_REMOVED -> true;
                default -> false;
            };
            if (isTransition && event.subject().equals(listener)) {
                check(event.type() != last || last == EventType.LISTENER_REMOVED, "a transition is told twice");
                last = event.type();
            }
        }
        return last;
    }

    static void checkAtTheEnd(SimulatedFabric fabric) {
        Map<String, Long> counted = new HashMap<>(fabric.loop.totals().abandoned());
        counted.values().removeIf(count -> count == 0);
        check(counted.equals(fabric.cm.departures), "hosts that gave up are counted wrongly");
        Map<String, Long> told = fabric.events.stream()
                .filter(event -> event.type() == EventType.CONNECT_ABANDONED)
                .collect(Collectors.groupingBy(event -> event.details().get("cause"), Collectors.counting()));
        check(told.equals(counted), "the events of hosts that gave up differ from the counters");
    }
}
