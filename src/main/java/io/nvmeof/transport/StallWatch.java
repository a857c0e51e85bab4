package io.nvmeof.transport;

import java.time.Duration;

/** Finds a host that has stopped moving data, and so must not keep its buffers. One reactor uses it. */
public final class StallWatch {
    public static final Duration DEADLINE = Duration.ofSeconds(30);

    private boolean progressed = true;
    private long lastProgressNanos;

    public void onProgress() {
        progressed = true;
    }

    /** @param waiting whether anything waits for the host now */
    public boolean isStalled(boolean waiting, long nowNanos) {
        if (progressed || !waiting) {
            progressed = false;
            lastProgressNanos = nowNanos;
        }
        return nowNanos - lastProgressNanos > DEADLINE.toNanos();
    }
}
