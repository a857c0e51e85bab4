package io.nvmeof.reactor;

import java.util.concurrent.TimeUnit;

/**
 * How long a reactor polls after its last work before it sleeps. Polling pays only if work comes within the limit.
 * Otherwise it just takes the processor from the kernel's network and storage work, and so delays what it waits for.
 */
final class PollWindow {
    /** Polling for this long is cheap enough even while it is in the way. */
    static final long SPIN_NANOS = TimeUnit.MICROSECONDS.toNanos(20);
    /** With this much on its way in, the wire stays busy through a wake-up, and a soft device needs the processor. */
    static final int BACKLOG_BYTES = 256 << 10;

    private final long limitNanos;
    private final boolean ownsProcessor;
    private long nanos;
    private long incomingBytes;

    /** @param ownsProcessor whether the reactor is pinned, and so in nobody's way */
    PollWindow(long limitNanos, boolean ownsProcessor) {
        this.ownsProcessor = ownsProcessor;
        this.limitNanos = limitNanos;
    }

    long nanos() {
        return ownsProcessor || incomingBytes < BACKLOG_BYTES ? nanos : Math.min(nanos, SPIN_NANOS);
    }

    long incomingBytes() {
        return incomingBytes;
    }

    void addIncoming(long bytes) {
        incomingBytes += bytes;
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
