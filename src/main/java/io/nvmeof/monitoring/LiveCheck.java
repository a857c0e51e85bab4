package io.nvmeof.monitoring;

import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.Clock;
import io.nvmeof.transport.Pulse;
import io.nvmeof.transport.Transports;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Liveness;

/** Down only for what a restart would mend: a thread that has died or is stuck. Devices and disks have no say. */
@Liveness
@Singleton
record LiveCheck(Transports fabric, Reactors reactors) implements HealthCheck {
    static final Duration STUCK_AFTER = Duration.ofSeconds(60);

    @Override
    public HealthCheckResponse call() {
        List<Pulse> pulses = new ArrayList<>();
        fabric.all().forEach(transport -> pulses.add(transport.pulse()));
        for (Reactor reactor : reactors.all()) {
            Duration since = Duration.ofNanos(Clock.SYSTEM.nanos() - reactor.lastProgressNanos());
            pulses.add(new Pulse("reactor " + reactor.index(), since, reactor.failure()));
        }
        return judge(pulses);
    }

    static HealthCheckResponse judge(List<Pulse> pulses) {
        HealthCheckResponseBuilder response =
                HealthCheckResponse.named("threads").up();
        for (Pulse pulse : pulses) {
            if (pulse.failure().isPresent()) {
                response.down()
                        .withData(pulse.thread(), "failed: " + pulse.failure().get());
            } else if (pulse.sinceProgress().compareTo(STUCK_AFTER) > 0) {
                response.down()
                        .withData(
                                pulse.thread(),
                                "no progress for " + pulse.sinceProgress().toSeconds() + " s");
            }
        }
        return response.build();
    }
}
