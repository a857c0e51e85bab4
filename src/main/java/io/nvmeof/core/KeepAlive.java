package io.nvmeof.core;

import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.reactor.Reactor;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Ends a controller whose host has gone silent. Every command and every completion counts as a keep-alive. */
public final class KeepAlive {
    /** A discovery controller whose host sends no keep-alives must not stay for ever. */
    private static final Duration DISCOVERY_TIMEOUT = Duration.ofMinutes(2);

    private final Controller controller;
    private long enabledNanos;
    private volatile long lastHeardNanos;

    KeepAlive(Controller controller) {
        this.controller = controller;
    }

    /** Any reactor. */
    public void heardAt(long nanos) {
        lastHeardNanos = nanos;
    }

    /** The host goes on to open its I/O queues. */
    public void onEnabled() {
        enabledNanos = controller.reactor().nowNanos();
    }

    void check(long nowNanos) {
        long allowedNanos = allowedSilenceNanos();
        if (allowedNanos > 0 && nowNanos - lastHeardNanos > allowedNanos && !isOpeningQueues(nowNanos)) {
            controller.end("no keep-alive came for " + TimeUnit.NANOSECONDS.toMillis(allowedNanos) + " ms");
        }
    }

    /**
     * Zero for no limit. Traffic-based keep-alive ends a controller after a whole interval without traffic, which is up to
     * two after the last command, and hosts rely on that: they skip a keep-alive when they have seen a completion.
     */
    private long allowedSilenceNanos() {
        long timeoutNanos = TimeUnit.MILLISECONDS.toNanos(controller.features().keepAliveMillis());
        if (timeoutNanos == 0) {
            return controller.isDiscovery() ? DISCOVERY_TIMEOUT.toNanos() : 0;
        }
        // Queues report their traffic only at their own ticks.
        return timeoutNanos + Math.max(timeoutNanos, Reactor.TICK_NANOS);
    }

    /** Older Linux hosts begin their keep-alives only when the last I/O queue is connected. */
    private boolean isOpeningQueues(long nowNanos) {
        return !controller.isDiscovery()
                && controller.isReady()
                && nowNanos - enabledNanos <= TargetLimits.SET_UP_DEADLINE.toNanos()
                && controller.ioQueues().usable() < controller.features().ioQueues()
                && controller.target().waitingQueues().isAdvancing(controller.route(), nowNanos);
    }
}
