package io.nvmeof.monitoring;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.control.ConfigFileWatcher;
import io.nvmeof.control.ControlPlane;
import io.nvmeof.control.Statuses;
import io.nvmeof.fabric.CmEventLoop;
import io.nvmeof.fabric.FabricStatus;
import io.nvmeof.fabric.ListenerStatus;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Ready when a host could get a disk. What is wrong is in the data, also while the rest still serves. */
@Singleton
final class ReadyChecks {
    private static final int MAX_NAMED = 20;

    @Produces
    @Readiness
    @Singleton
    HealthCheck listeners(CmEventLoop fabric) {
        return () -> {
            FabricStatus status = fabric.status();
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
