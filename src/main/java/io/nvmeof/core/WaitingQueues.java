package io.nvmeof.core;

import io.nvmeof.core.catalog.Route;
import io.nvmeof.nvme.TargetLimits;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The I/O queues that hosts have opened and cannot use yet. Linux opens all of a controller's queues before it sends
 * Connect on the first, which can take a minute, so each step of a host renews all its queues that wait. Such a queue
 * has not named its controller, and is known by its listener and its host's address.
 *
 * <p>Any thread; it locks, but only while queues are being set up.
 */
public final class WaitingQueues {
    private record Origin(String listener, InetAddress host) {
        static Origin of(Route route) {
            return new Origin(route.listener(), route.remote().getAddress());
        }
    }

    private record Group(int queues, long lastStepNanos) {
        Group plus(Group change) {
            return new Group(queues + change.queues, Math.max(lastStepNanos, change.lastStepNanos));
        }
    }

    private final Map<Origin, Group> groups = new HashMap<>();

    public synchronized void add(Route route, long nowNanos) {
        groups.merge(Origin.of(route), new Group(1, nowNanos), Group::plus);
    }

    public synchronized void remove(Route route) {
        groups.computeIfPresent(
                Origin.of(route),
                (_, group) -> group.queues == 1 ? null : new Group(group.queues - 1, group.lastStepNanos));
    }

    /** One of the host's I/O queues has become usable. */
    synchronized void renew(Route route, long nowNanos) {
        groups.computeIfPresent(Origin.of(route), (_, group) -> group.plus(new Group(0, nowNanos)));
    }

    /**
     * Why a queue that has no controller must be given up, or null while it has time.
     *
     * @param waiting whether it was {@linkplain #add added}
     */
    @Nullable
    public String whyOverdue(Route route, boolean waiting, long openedNanos, long nowNanos) {
        long age = nowNanos - openedNanos;
        boolean pastLast = age > TargetLimits.SET_UP_DEADLINE.toNanos();
        if (!pastLast
                && (age <= TargetLimits.CONNECT_DEADLINE.toNanos() || (waiting && isAdvancing(route, nowNanos)))) {
            return null;
        }
        Duration deadline = pastLast ? TargetLimits.SET_UP_DEADLINE : TargetLimits.CONNECT_DEADLINE;
        return "no Connect command succeeded within " + deadline.toSeconds() + " s";
    }

    /** Whether the host has queues that wait, and has lately opened or connected one. */
    synchronized boolean isAdvancing(Route route, long nowNanos) {
        Group group = groups.get(Origin.of(route));
        return group != null && nowNanos - group.lastStepNanos <= TargetLimits.CONNECT_DEADLINE.toNanos();
    }
}
