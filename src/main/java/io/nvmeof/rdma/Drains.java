package io.nvmeof.rdma;

import io.nvmeof.reactor.Reactor;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * The queue pairs of one reactor and device that wait to be destroyed. Some providers read a queue pair when a poll
 * meets its completion, and free it with no regard to that. So one may go only once no poll can meet a completion of
 * it: because all have been read, or because nothing polls any more. It lives on the reactor.
 */
final class Drains {
    static final Duration DEADLINE = Duration.ofSeconds(4);

    /** In ticks, so that a process which stood still does not take that for the adapter's fault. */
    private static final long DEADLINE_TICKS = DEADLINE.toNanos() / Reactor.TICK_NANOS;

    enum Outcome {
        SAFE,
        /** The adapter kept some of the work, and its provider is known to cope with that. */
        OVERDUE
    }

    private final class Drain {
        final boolean accepted;
        final Consumer<Outcome> onEnd;
        final long deadline = ticks + DEADLINE_TICKS;

        Drain(boolean accepted, Consumer<Outcome> onEnd) {
            this.accepted = accepted;
            this.onEnd = onEnd;
        }

        void end(Outcome outcome) {
            if (waiting.remove(this)) {
                onEnd.accept(outcome);
            }
        }
    }

    private final Vendor vendor;
    private final Consumer<String> giveUpDevice;
    /** The oldest first. */
    private final LinkedHashSet<Drain> waiting = new LinkedHashSet<>();

    private long ticks;
    private boolean pollingEnded;

    Drains(Vendor vendor, Consumer<String> giveUpDevice) {
        this.vendor = vendor;
        this.giveUpDevice = giveUpDevice;
    }

    /** The queue pair must be in the error state, or on its way there. */
    void begin(PostedWork work, boolean accepted, Consumer<Outcome> onEnd) {
        if (pollingEnded) {
            onEnd.accept(Outcome.SAFE);
            return;
        }
        var drain = new Drain(accepted, onEnd);
        waiting.add(drain);
        work.whenEmpty(() -> drain.end(Outcome.SAFE));
    }

    void tick() {
        ticks++;
        while (!waiting.isEmpty() && waiting.getFirst().deadline <= ticks) {
            Drain overdue = waiting.getFirst();
            if (!overdue.accepted) {
                // QLogic's adapters are handed the receives only at the accept, so they have nothing to flush.
                overdue.end(Outcome.SAFE);
            } else if (vendor.toleratesLeftoverWork()) {
                overdue.end(Outcome.OVERDUE);
            } else {
                giveUpDevice.accept("it kept the work of a closed connection for " + DEADLINE.toSeconds() + " s");
                return;
            }
        }
    }

    /** No reactor will ever poll the device's completion queues again. */
    void endAll() {
        pollingEnded = true;
        List.copyOf(waiting).forEach(drain -> drain.end(Outcome.SAFE));
    }
}
