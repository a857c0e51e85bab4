package io.nvmeof.transport;

import io.nvmeof.sys.Clock;
import java.time.Duration;

/** When to try something again: at once at first, then after waits that double up to a limit. */
public final class Backoff {
    private static final long FIRST_WAIT_NANOS = Duration.ofMillis(10).toNanos();

    private final Clock clock;
    private final long longestWaitNanos;
    private long waitNanos;
    private long failedAtNanos;

    public Backoff(Clock clock, Duration longestWait) {
        this.clock = clock;
        this.longestWaitNanos = longestWait.toNanos();
    }

    public void reset() {
        waitNanos = 0;
    }

    public void failed() {
        failedAtNanos = clock.nanos();
        waitNanos = Math.clamp(2 * waitNanos, FIRST_WAIT_NANOS, longestWaitNanos);
    }

    public boolean isDue() {
        return nanosUntilDue() == 0;
    }

    public long nanosUntilDue() {
        return waitNanos == 0 ? 0 : Math.max(0, waitNanos - (clock.nanos() - failedAtNanos));
    }
}
