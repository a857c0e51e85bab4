package io.nvmeof.reactor;

import java.util.concurrent.TimeUnit;

/**
 * How long a reactor polls after its last work before it sleeps. Polling pays only if work comes within the limit.
 * Otherwise it just takes the processor from the kernel's network and storage work, and so delays what it waits for.
 */
final class PollWindow {
    /** Polling for this long is cheap enough even while it is in the way. */
    static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(20);

    private final long limitNanos;
    private long nanos;

    PollWindow(long limitNanos) {
        this.limitNanos = limitNanos;
    }

    long nanos() {
        return nanos;
    }

    /** Work has come after a pause of this length. */
    void adapt(long pauseNanos) {
        if (pauseNanos > limitNanos) {
            nanos /= 2;
        } else if (pauseNanos > nanos) {
            nanos = Math.min(limitNanos, pauseNanos * 2);
        }
    }
}
