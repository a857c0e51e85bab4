package io.nvmeof.reactor;

import java.util.PriorityQueue;

/** A reactor's tasks that are due between its ticks. Only that reactor uses it, and setting a timer allocates nothing. */
public final class Timers {
    private final PriorityQueue<Timer> pending = new PriorityQueue<>((a, b) -> Long.signum(a.dueNanos - b.dueNanos));

    /** It can be set again once it has run or was cancelled. */
    public final class Timer {
        private final Runnable task;
        private long dueNanos;

        private Timer(Runnable task) {
            this.task = task;
        }

        public void setFor(long nanos) {
            dueNanos = nanos;
            pending.add(this);
        }

        public void cancel() {
            pending.remove(this);
        }
    }

    Timers() {}

    public Timer newTimer(Runnable task) {
        return new Timer(task);
    }

    /** Returns how many were due. */
    int runDue(long nowNanos) {
        int count = 0;
        for (Timer first; (first = pending.peek()) != null && nowNanos - first.dueNanos >= 0; count++) {
            pending.remove().task.run();
        }
        return count;
    }

    /** When the first is due, or the given time if that is sooner. */
    long nextBefore(long nanos) {
        Timer first = pending.peek();
        return first == null || nanos - first.dueNanos < 0 ? nanos : first.dueNanos;
    }
}
