package io.nvmeof.monitoring;

import io.nvmeof.control.ControlPlane;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Startup;

/** Up once the stored configuration is in force. */
@Startup
@Singleton
final class StartedCheck implements HealthCheck {
    private final ControlPlane control;

    StartedCheck(ControlPlane control) {
        this.control = control;
    }

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("started").status(control.isRunning()).build();
    }
}
