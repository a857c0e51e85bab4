package io.nvmeof.reactor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PollWindowTest {
    private final PollWindow window = new PollWindow(50_000, false);

    @Test
    void itCoversShortPausesUpToItsLimit() {
        window.adapt(10_000);
        window.adapt(100);
        assertThat(window.nanos()).isEqualTo(20_000);

        window.adapt(40_000);
        assertThat(window.nanos()).isEqualTo(50_000);
    }

    @Test
    void itIsShortOnlyWhileMuchDataIsOnItsWayIn() {
        window.adapt(40_000);
        window.addIncoming(PollWindow.BACKLOG_BYTES);
        assertThat(window.nanos()).isEqualTo(PollWindow.SPIN_NANOS);

        window.addIncoming(-1);
        assertThat(window.nanos()).isEqualTo(50_000);
    }

    @Test
    void aPinnedReactorPollsThroughABacklog() {
        var pinned = new PollWindow(50_000, true);
        pinned.adapt(40_000);
        pinned.addIncoming(PollWindow.BACKLOG_BYTES);

        assertThat(pinned.nanos()).isEqualTo(50_000);
    }

    @Test
    void itClosesWhilePollingDoesNotPay() {
        window.adapt(40_000);
        for (int i = 0; i < 16; i++) {
            window.adapt(50_001);
        }

        assertThat(window.nanos()).isZero();
    }
}
