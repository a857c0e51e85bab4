package io.nvmeof.core.limit;

import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Timers;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One command's wait under its host's limit and then its namespace's. It books each turn only when the one before has
 * come, so that a host which waits under its own limit takes no turns from others. Only its reactor uses it.
 */
public final class Pace {
    /** Linux resets a controller whose command has had no answer for 30 s. */
    public static final long MOST_WAIT_NANOS = TimeUnit.SECONDS.toNanos(20);

    /** The commands and then the bytes, of each of the two limits. */
    private static final int STEPS = 4;

    private final Reactor reactor;
    private final Timers.Timer timer;
    private final Runnable onTurn;
    private final Runnable onOverdue;
    private @Nullable RateLimit ofHost;
    private @Nullable RateLimit ofNamespace;
    private int bytes;
    private long deadlineNanos;
    private int step;

    /** Null while the command only waits for its deadline. */
    private @Nullable Schedule booked;

    /** @param onOverdue runs in place of {@code onTurn} if no turn was free within {@link #MOST_WAIT_NANOS} */
    public Pace(Reactor reactor, Runnable onTurn, Runnable onOverdue) {
        this.reactor = reactor;
        this.onTurn = onTurn;
        this.onOverdue = onOverdue;
        timer = reactor.timers().newTimer(this::onTimer);
    }

    /** One of the two tasks then runs, at once or later, unless the wait is cancelled. */
    public void begin(@Nullable RateLimit host, @Nullable RateLimit namespace, int dataBytes, long arrivedNanos) {
        ofHost = host;
        ofNamespace = namespace;
        bytes = dataBytes;
        deadlineNanos = arrivedNanos + MOST_WAIT_NANOS;
        advanceFrom(0);
    }

    public boolean isUnder(@Nullable RateLimit host, @Nullable RateLimit namespace) {
        return Objects.equals(host, ofHost) && Objects.equals(namespace, ofNamespace);
    }

    /** For a command that is waiting. */
    public void cancel() {
        timer.cancel();
        if (booked != null) {
            booked.cancel(units());
        }
    }

    private void advanceFrom(int first) {
        long now = reactor.nowNanos();
        for (step = first; step < STEPS; step++) {
            Schedule schedule = schedule();
            long waitNanos = schedule == null || units() == 0 ? 0 : schedule.book(units(), now, deadlineNanos - now);
            if (waitNanos != 0) {
                // To refuse at once would have the host repeat the command at full speed.
                booked = waitNanos == Schedule.FULL ? null : schedule;
                timer.setFor(booked == null ? deadlineNanos : now + waitNanos);
                return;
            }
        }
        onTurn.run();
    }

    private void onTimer() {
        if (booked == null) {
            onOverdue.run();
        } else {
            advanceFrom(step + 1);
        }
    }

    private @Nullable Schedule schedule() {
        RateLimit limit = step < STEPS / 2 ? ofHost : ofNamespace;
        if (limit == null) {
            return null;
        }
        return step % 2 == 0 ? limit.commands : limit.bytes;
    }

    private int units() {
        return step % 2 == 0 ? 1 : bytes;
    }
}
