package io.nvmeof.monitoring;

import io.nvmeof.control.watch.ConfigFileWatcher;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;

/** Down if the watcher's thread has died. One that waits for a disk is named by readiness, as no restart would help. */
@Liveness
@Singleton
record FileWatcherCheck(ConfigFileWatcher files) implements HealthCheck {

    @Override
    public HealthCheckResponse call() {
        HealthCheckResponseBuilder response =
                HealthCheckResponse.named("file watcher").up();
        files.failure().ifPresent(failure -> response.down().withData("failed", failure));
        return response.build();
    }
}
