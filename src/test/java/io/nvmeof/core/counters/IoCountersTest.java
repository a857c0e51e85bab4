package io.nvmeof.core.counters;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class IoCountersTest {
    @Test
    void aLatencyFallsInTheFirstBucketWhoseBoundHoldsIt() {
        for (int bucket = 0; bucket < IoCounters.LATENCY_BOUNDS; bucket++) {
            var counters = new IoCounters();
            long bound = IoCounters.latencyBound(bucket).toNanos();
            counters.addTimes(IoKind.READ, new long[] {1, bound - 2, 1, 0});
            counters.addTimes(IoKind.READ, new long[] {1, bound - 1, 0, 1});

            assertThat(counters.latencyCount(IoKind.READ, bucket)).isOne();
            assertThat(counters.latencyCount(IoKind.READ, bucket + 1)).isOne();
        }
    }
}
