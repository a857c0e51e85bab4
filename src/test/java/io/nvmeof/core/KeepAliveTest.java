package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.rig.RigTest;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeepAliveTest extends RigTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private HostController controller;

    @BeforeEach
    void connect() {
        controller = rig.connect();
        controller.admin().ok(Cmd.setFeature(Opcodes.Feature.KEEP_ALIVE_TIMER, (int) TIMEOUT.toMillis()));
    }

    @Test
    void anyCommandKeepsAControllerAliveAndTwoSilentIntervalsEndIt() {
        for (int i = 0; i < 4; i++) {
            rig.pass(Duration.ofSeconds(4));
            controller.io().ok(Cmd.flush(1));
        }

        rig.pass(TIMEOUT.multipliedBy(2).plusMillis(750));
        assertThat(controller.io().wire().isConnected()).isFalse();
        assertThat(rig.reasons(EventType.CONTROLLER_DISCONNECTED)).containsExactly("no keep-alive came for 10000 ms");
    }

    /** Linux before 6.4 looks twice in each interval, and skips a keep-alive if it has seen a completion. */
    @Test
    void aHostThatIsLateByLessThanAnIntervalAfterItsTrafficStays() {
        for (int i = 0; i < 3; i++) {
            controller.io().ok(Cmd.flush(1));
            rig.pass(TIMEOUT.multipliedBy(2).minusMillis(250));
            controller.admin().ok(Cmd.keepAlive());
        }

        assertThat(rig.reasons(EventType.CONTROLLER_DISCONNECTED)).isEmpty();
    }

    @Test
    void theSilenceCountsFromTheLastCompletion() {
        store.hang(true);
        int slow = controller.io().submit(Cmd.read(1, 0, 512));
        rig.pass(Duration.ofSeconds(8));
        store.release();
        controller.io().await(slow);

        rig.pass(Duration.ofSeconds(8));
        assertThat(controller.admin().wire().isConnected()).isTrue();
    }

    @Test
    void aCommandThatHangsKeepsNoSilentHost() {
        store.hang(true);
        controller.io().submit(Cmd.read(1, 0, 512));

        rig.pass(Duration.ofSeconds(11));
        assertThat(controller.admin().wire().isConnected()).isFalse();
    }
}
