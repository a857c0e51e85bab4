package io.nvmeof.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.junit.jupiter.api.Test;

class LiveCheckTest {
    private static final LiveCheck.Pulse WELL =
            new LiveCheck.Pulse("reactor 0", LiveCheck.STUCK_AFTER, Optional.empty());

    @Test
    void aSlowThreadIsStillLive() {
        assertThat(LiveCheck.judge(List.of(WELL)).getStatus()).isEqualTo(HealthCheckResponse.Status.UP);
    }

    @Test
    void aStuckOrDeadThreadIsNamed() {
        HealthCheckResponse response = LiveCheck.judge(List.of(
                new LiveCheck.Pulse("connection manager", Duration.ofSeconds(61), Optional.empty()),
                new LiveCheck.Pulse("reactor 1", Duration.ZERO, Optional.of("out of memory")),
                WELL));
        assertThat(response.getStatus()).isEqualTo(HealthCheckResponse.Status.DOWN);
        assertThat(response.getData())
                .contains(Map.of("connection manager", "no progress for 61 s", "reactor 1", "failed: out of memory"));
    }
}
