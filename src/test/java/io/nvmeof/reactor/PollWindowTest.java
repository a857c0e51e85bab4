package io.nvmeof.reactor;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PollWindowTest {
    private final PollWindow window = new PollWindow(50_000);

    @Test
    void itCoversShortPausesUpToItsLimit() {
        window.adapt(10_000);
        window.adapt(100);
        assertThat(window.nanos()).isEqualTo(20_000);

        window.adapt(40_000);
        assertThat(window.nanos()).isEqualTo(50_000);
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
