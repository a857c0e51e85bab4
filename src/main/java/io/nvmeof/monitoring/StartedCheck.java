package io.nvmeof.monitoring;

import io.nvmeof.control.ControlPlane;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Startup;

/** Up once the stored configuration is in force and the API takes requests. */
@Startup
@Singleton
record StartedCheck(ControlPlane control, ApiPort api) implements HealthCheck {

    @Override
    public HealthCheckResponse call() {
        return HealthCheckResponse.named("started")
                .status(control.isRunning() && api.isOpen())
                .build();
    }
}
