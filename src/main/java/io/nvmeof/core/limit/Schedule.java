package io.nvmeof.core.limit;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The turns under one rate, for all reactors together. Each command books the next free stretch of time, so the rate is
 * exact and the order is that of arrival, whichever reactor has the command. It neither locks nor allocates.
 */
final class Schedule {
    /** In place of a wait, where no turn is free in time. */
    static final long FULL = -1;

    /** Time that went unused counts for this long, so that a reactor which wakes late costs the host nothing. */
    private static final long CREDIT_NANOS = TimeUnit.MILLISECONDS.toNanos(40);

    /** Times are in sixteenths of a nanosecond, since a small block at a high rate takes only a few nanoseconds. */
    private static final int FRACTION_BITS = 4;

    private static final long NEVER_BOOKED = Long.MIN_VALUE;

    private final double timePerUnit;
    private final AtomicLong freeFrom = new AtomicLong(NEVER_BOOKED);

    Schedule(long unitsPerSecond) {
        timePerUnit = (double) (TimeUnit.SECONDS.toNanos(1) << FRACTION_BITS) / unitsPerSecond;
    }

    /** Returns the nanoseconds until the booked turn, or {@link #FULL}, having booked nothing, if they would be too many. */
    long book(int units, long nowNanos, long mostWaitNanos) {
        long now = nowNanos << FRACTION_BITS;
        long earliest = now - (CREDIT_NANOS << FRACTION_BITS);
        while (true) {
            long free = freeFrom.get();
            long start = free == NEVER_BOOKED || free - earliest < 0 ? earliest : free;
            long waitNanos = Math.max(0, (start - now) >> FRACTION_BITS);
            if (waitNanos > Math.max(0, mostWaitNanos)) {
                return FULL;
            }
            if (freeFrom.compareAndSet(free, start + timeFor(units))) {
                return waitNanos;
            }
        }
    }

    /** Gives back a turn that has not come. */
    void cancel(int units) {
        freeFrom.addAndGet(-timeFor(units));
    }

    private long timeFor(int units) {
        return Math.round(units * timePerUnit);
    }
}
