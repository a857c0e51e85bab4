package io.nvmeof.monitoring;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.NamespaceKey;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Statuses;
import io.nvmeof.control.watch.ConfigFileWatcher;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.sys.LockedMemory;
import io.nvmeof.transport.DeviceStatus;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.TransportStatus;
import io.nvmeof.transport.Transports;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.eclipse.microprofile.health.Startup;

/** The target is ready when a host could get a disk. What is wrong is in the data, also while the rest still serves. */
@Singleton
final class HealthChecks {
    private static final int MAX_NAMED = 20;

    /** Up once the stored configuration is in force and the API takes requests. */
    @Produces
    @Startup
    @Singleton
    HealthCheck started(ControlPlane control, ApiPort api) {
        return () -> HealthCheckResponse.named("started")
                .status(control.isRunning() && api.isOpen())
                .build();
    }

    /** Down if the watcher's thread has died. One that waits for a disk is named by readiness, as no restart would help. */
    @Produces
    @Liveness
    @Singleton
    HealthCheck fileWatcher(ConfigFileWatcher files) {
        return () -> downIf("file watcher", "failed", files.failure());
    }

    @Produces
    @Readiness
    @Singleton
    HealthCheck listeners(Transports fabric) {
        return () -> {
            TransportStatus status = fabric.status();
            List<ListenerStatus> listeners = status.listeners();
            HealthCheckResponseBuilder response = HealthCheckResponse.named("listeners")
                    .status(listeners.isEmpty() || listeners.stream().anyMatch(ListenerStatus::reachable));
            for (ListenerStatus listener : listeners) {
                if (!listener.reachable() || listener.reason() != null) {
                    response.withData(
                            "listener " + listener.name(),
                            requireNonNullElse(listener.reason(), "no host can reach it"));
                }
            }
            status.lostDevices().forEach(device -> response.withData("device " + device.name(), device.reason()));
            return response.build();
        };
    }

    @Produces
    @Readiness
    @Singleton
    HealthCheck namespaces(Statuses statuses) {
        return () -> {
            List<Statuses.Served> served = statuses.servedNamespaces();
            long available = served.stream().filter(Statuses.Served::available).count();
            HealthCheckResponseBuilder response = HealthCheckResponse.named("namespaces")
                    .status(served.isEmpty() || available > 0)
                    .withData("available", available)
                    .withData("unavailable", served.size() - available);
            served.stream()
                    .filter(namespace -> namespace.reason() != null)
                    .limit(MAX_NAMED)
                    .forEach(namespace -> response.withData(namespace.key().toString(), namespace.reason()));
            return response.build();
        };
    }

    /** Has a say only where {@link #listeners} and {@link #namespaces} find nothing missing. */
    @Produces
    @Readiness
    @Singleton
    HealthCheck paths(Transports fabric, ControlPlane control, Statuses statuses) {
        return () -> {
            Set<String> listeners = fabric.status().listeners().stream()
                    .filter(ListenerStatus::reachable)
                    .map(ListenerStatus::name)
                    .collect(Collectors.toSet());
            List<NamespaceKey> available = statuses.servedNamespaces().stream()
                    .filter(Statuses.Served::available)
                    .map(Statuses.Served::key)
                    .toList();
            boolean open = listeners.isEmpty()
                    || available.isEmpty()
                    || available.stream().anyMatch(new OpenPaths(control.configuration(), listeners)::leadTo);
            return downIf(
                    "paths",
                    "reason",
                    open
                            ? Optional.empty()
                            : Optional.of("on every listener that hosts can reach, each available namespace is "
                                    + "inaccessible (anaStates) or is not served (its subsystem's listeners)"));
        };
    }

    @Produces
    @Readiness
    @Singleton
    HealthCheck lockedMemory(Transports fabric, QueueTable queues) {
        return () -> {
            List<DeviceStatus> devices = fabric.status().devices().stream()
                    .filter(device -> device.state() == DeviceStatus.State.ACTIVE
                            && !device.children().isEmpty())
                    .toList();
            boolean onlyIwarp =
                    devices.stream().allMatch(device -> device.protocol().equals("iwarp"));
            // Hosts can still get their disks on TCP, whose queues lock nothing.
            boolean onlyRdma = fabric.all().stream()
                    .filter(transport -> transport.type() != TransportType.RDMA)
                    .flatMap(transport -> transport.status().listeners().stream())
                    .noneMatch(ListenerStatus::reachable);
            Optional<String> lack = devices.isEmpty()
                    ? Optional.empty()
                    : LockedMemory.ifLimited()
                            .flatMap(memory -> QueueRoom.lack(memory, queues.connected(TransportType.RDMA), onlyIwarp));
            HealthCheckResponseBuilder response =
                    HealthCheckResponse.named("locked memory").status(lack.isEmpty() || !onlyRdma);
            lack.ifPresent(reason -> response.withData("reason", reason));
            return response.build();
        };
    }

    private static HealthCheckResponse downIf(String name, String field, Optional<String> reason) {
        HealthCheckResponseBuilder response = HealthCheckResponse.named(name).status(reason.isEmpty());
        reason.ifPresent(text -> response.withData(field, text));
        return response.build();
    }

    /** A drained node takes no I/O, so it is not ready. It stays live. */
    @Produces
    @Readiness
    @Singleton
    HealthCheck drain(ControlPlane control) {
        return () -> downIf(
                "drain",
                "drained since",
                Optional.ofNullable(control.configuration().policies().drainedEpochSecond())
                        .map(since -> Instant.ofEpochSecond(since).toString()));
    }

    /** A refused file is reported, but the configuration from before it still serves. */
    @Produces
    @Readiness
    @Singleton
    HealthCheck configuration(ControlPlane control, ConfigFileWatcher files, ApiPort api) {
        return () -> {
            boolean running = control.isRunning() && api.isOpen();
            HealthCheckResponseBuilder response =
                    HealthCheckResponse.named("configuration").status(running);
            if (!running) {
                response.withData("service", "starting or stopping");
            }
            files.problem().ifPresent(problem -> response.withData("refused file", problem));
            return response.build();
        };
    }
}
