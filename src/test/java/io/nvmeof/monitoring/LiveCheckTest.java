package io.nvmeof.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.fabric.CmEventLoop;
import io.nvmeof.fabric.DeviceTracker;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.Rig;
import io.nvmeof.sys.Clock;
import io.nvmeof.transport.Pulse;
import io.nvmeof.transport.QueueLimits;
import io.nvmeof.transport.Transports;
import io.nvmeof.transport.WantedListener;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.junit.jupiter.api.Test;

class LiveCheckTest {
    private static final Pulse WELL = new Pulse("reactor 0", LiveCheck.STUCK_AFTER, Optional.empty());

    @Test
    void aSlowThreadIsStillLive() {
        assertThat(LiveCheck.judge(List.of(WELL)).getStatus()).isEqualTo(HealthCheckResponse.Status.UP);
    }

    @Test
    void aFailureOfAReactorOrOfTheConnectionManagerReachesTheCheck() {
        try (var rig = new Rig(false, QueueLimits.DEFAULT, 1, Clock.SYSTEM)) {
            EventSink broken = event -> {
                if (event.type() != EventType.INTERNAL_ERROR) {
                    throw new IllegalStateException("a simulated bug");
                }
            };
            var fabric = new CmEventLoop(rig.transport, new DeviceTracker(broken), broken);
            var check = new LiveCheck(new Transports(List.of(fabric)), rig.reactors);
            assertThat(check.call().getStatus()).isEqualTo(HealthCheckResponse.Status.UP);

            rig.reactors.all().getFirst().fail(new IllegalStateException("a simulated bug"));
            rig.events.clear();
            fabric.start();
            assertThat(fabric.apply(
                            List.of(new WantedListener("main", TransportType.RDMA, "127.0.0.1", 4420, null, null))))
                    .failsWithin(Duration.ofMinutes(1));

            assertThat(check.call().getStatus()).isEqualTo(HealthCheckResponse.Status.DOWN);
            assertThat(check.call().getData().orElseThrow()).containsOnlyKeys("connection manager", "reactor 0");
        }
    }

    @Test
    void aStuckOrDeadThreadIsNamed() {
        HealthCheckResponse response = LiveCheck.judge(List.of(
                new Pulse("connection manager", Duration.ofSeconds(61), Optional.empty()),
                new Pulse("reactor 1", Duration.ZERO, Optional.of("out of memory")),
                WELL));
        assertThat(response.getStatus()).isEqualTo(HealthCheckResponse.Status.DOWN);
        assertThat(response.getData())
                .contains(Map.of("connection manager", "no progress for 61 s", "reactor 1", "failed: out of memory"));
    }
}
