package io.nvmeof.control;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostKeys;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.field.Fields;
import io.nvmeof.core.Controller;
import io.nvmeof.core.ControllerStatus;
import io.nvmeof.core.Target;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.Transports;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads back what the fabric, the target and the backends are doing. It takes no lock and touches no disk. */
@Singleton
public final class Statuses {
    /** In each status, {@code file} is the configuration file that defines the object, if one does, and {@code connections} counts controllers. */
    public record OfListener(
            String state,
            @Nullable String reason,
            List<Child> children,
            long connections,
            int queues,
            @Nullable OfProbe probe,
            @Nullable String file) {}

    public record Child(String device) {}

    public record OfProbe(String state, @Nullable String reason) {}

    public record OfSubsystem(long connections, @Nullable String file) {}

    public record OfToken(String createdAt) {}

    public record OfReferral(@Nullable String file) {}

    /** @param oldKeysExpireAt when the last key that was replaced stops working; null if none still works */
    public record OfHost(
            long connections,
            boolean hasKey,
            boolean hasControllerKey,
            @Nullable String oldKeysExpireAt,
            @Nullable String file) {}

    /**
     * @param state available, standby, unavailable or disabled
     * @param created whether the target made the file
     */
    public record OfNamespace(
            String state,
            @Nullable String reason,
            @Nullable String warning,
            long sizeBytes,
            boolean created,
            @Nullable String diskId,
            @Nullable OfReservations reservations,
            @Nullable String file) {}

    /** Hosts are named by their identifiers. Their keys are left out. */
    public record OfReservations(
            @Nullable String type, @Nullable UUID holder, List<UUID> registrants, boolean persistent) {
        static @Nullable OfReservations of(ReservationState state) {
            String type = state.type() == null ? null : Fields.label(state.type());
            return state.keys().isEmpty()
                    ? null
                    : new OfReservations(
                            type, state.holder(), List.copyOf(state.keys().keySet()), state.persistent());
        }
    }

    public record OfDevice(
            String name,
            String guid,
            String protocol,
            String state,
            @Nullable String reason,
            List<DeviceStatus.Port> ports,
            List<String> addresses,
            List<ListenerChild> children,
            long connections,
            int queues) {}

    public record ListenerChild(String listener) {}

    /** An enabled namespace, for health checks and meters. {@code reason} is null if all is well, as it is on standby. */
    public record Served(
            NamespaceKey key,
            Namespace namespace,
            boolean available,
            @Nullable String reason) {}

    private final Exports exports;
    private final Transports fabric;
    private final Target target;

    Statuses(ControlPlane control, Transports fabric, Target target) {
        exports = control.exports();
        this.fabric = fabric;
        this.target = target;
    }

    public Snapshot now() {
        return new Snapshot();
    }

    /** The NQNs of the hosts that are connected to a subsystem, sorted. */
    public List<String> hostsOf(String nqn) {
        return target.registry().of(nqn).stream()
                .filter(Controller::isAdmitted)
                .map(Controller::hostNqn)
                .distinct()
                .sorted()
                .toList();
    }

    public List<OfDevice> devices() {
        Map<Object, Long> connections = countConnections();
        return fabric.status().devices().stream()
                .map(device -> new OfDevice(
                        device.name(),
                        device.guid(),
                        device.protocol(),
                        Fields.label(device.state()),
                        device.reason(),
                        device.ports(),
                        device.addresses(),
                        device.children().stream().map(ListenerChild::new).toList(),
                        connections.getOrDefault(device.name(), 0L),
                        device.connections()))
                .toList();
    }

    /** By the key of each listener, subsystem and host, and by the name of each device. */
    private Map<Object, Long> countConnections() {
        Map<Object, Long> counts = new HashMap<>();
        for (ControllerStatus controller : target.controllers()) {
            String nqn = controller.subsystemNqn();
            counts.merge(ObjectKey.ofListener(controller.route().listener()), 1L, Long::sum);
            counts.merge(ObjectKey.ofSubsystem(nqn), 1L, Long::sum);
            counts.merge(ObjectKey.ofHost(nqn, controller.hostNqn()), 1L, Long::sum);
            counts.merge(ObjectKey.ofHostProfile(controller.hostNqn()), 1L, Long::sum);
            counts.merge(requireNonNullElse(controller.route().device(), ""), 1L, Long::sum);
        }
        return counts;
    }

    /** In no order. */
    public List<Served> servedNamespaces() {
        List<Served> served = new ArrayList<>();
        for (Export export : exports.all()) {
            if (export.namespace != null) {
                Export.Status status = export.status();
                served.add(new Served(
                        export.drive.disk().key(),
                        export.namespace,
                        status.state() != Export.State.UNAVAILABLE,
                        status.state() == Export.State.STANDBY ? null : status.reason()));
            }
        }
        return served;
    }

    /** The statuses for one reply. It counts the connections once, when first asked. */
    public final class Snapshot {
        private final TransportStatus fabricStatus = fabric.status();
        private @Nullable Map<Object, Long> connections;

        private Snapshot() {}

        public OfListener of(ListenerConfig config) {
            return fabricStatus
                    .listener(config.name())
                    .map(status -> new OfListener(
                            Fields.label(status.state()),
                            status.reason(),
                            status.children().stream().map(Child::new).toList(),
                            connectionsOf(ObjectKey.ofListener(config.name())),
                            status.connections(),
                            status.probe() == null
                                    ? null
                                    : new OfProbe(
                                            Fields.label(status.probe().state()),
                                            status.probe().reason()),
                            config.file()))
                    .orElseGet(() -> new OfListener(
                            "waiting", "it has not tried to bind yet", List.of(), 0, 0, null, config.file()));
        }

        public OfSubsystem of(SubsystemConfig config) {
            return new OfSubsystem(connectionsOf(ObjectKey.ofSubsystem(config.nqn())), config.file());
        }

        public OfHost of(String nqn, HostConfig config) {
            return of(ObjectKey.ofHost(nqn, config.hostNqn()), config.keys(), config.file());
        }

        public OfHost of(HostProfile host) {
            return of(ObjectKey.ofHostProfile(host.hostNqn()), host.access().keys(), host.file());
        }

        private OfHost of(ObjectKey host, HostKeys keys, @Nullable String file) {
            return new OfHost(
                    connectionsOf(host),
                    keys.host() != null,
                    keys.controller() != null,
                    keys.retired().stream()
                            .map(HostKeys.Retired::expires)
                            .filter(Instant.now()::isBefore)
                            .max(Comparator.naturalOrder())
                            .map(Instant::toString)
                            .orElse(null),
                    file);
        }

        public OfNamespace of(String nqn, NamespaceConfig config) {
            Export export = exports.get(new NamespaceKey(nqn, config.nsid()));
            Namespace served = export == null ? null : export.namespace;
            Export.Status status = export == null ? new Export.Status(Export.State.DISABLED, null) : export.status();
            BackendConfig backend = config.backend();
            return new OfNamespace(
                    Fields.label(status.state()),
                    status.reason(),
                    export == null ? null : export.drive.warning().orElse(null),
                    served == null ? backend.knownBytes() : served.sizeBytes(),
                    backend.seen().created(),
                    backend.seen().diskId(),
                    export == null
                            ? null
                            : OfReservations.of(export.record.reservations().state()),
                    config.file());
        }

        private long connectionsOf(ObjectKey key) {
            if (connections == null) {
                connections = countConnections();
            }
            return connections.getOrDefault(key, 0L);
        }
    }
}
