package io.nvmeof.transport;

import io.nvmeof.nvme.TargetLimits;

/**
 * How many queues there may be, admin queues included. Each takes about half a MiB of locked memory, or 3.5 on iWARP.
 *
 * @param maxQueuesPerHost by the host's address, as its NQN is not known until it is connected
 */
public record QueueLimits(int maxQueues, int maxQueuesPerHost) {
    public static final int MOST_QUEUES = 1 << 16;
    public static final QueueLimits DEFAULT = new QueueLimits(4096, 1024);

    private static final int LEAST_ON_IWARP = 16;

    public QueueLimits {
        if (maxQueues < 2 || maxQueues > MOST_QUEUES || maxQueuesPerHost < 2) {
            throw new IllegalArgumentException("A limit on queues must be 2 to " + MOST_QUEUES);
        }
    }

    /** The limit for one host, unless an operator states one. */
    public static int defaultPerHost(int maxQueues) {
        return Math.min(DEFAULT.maxQueuesPerHost, leavingRoomForOthers(maxQueues));
    }

    private static int leavingRoomForOthers(int total) {
        return total - total / 4;
    }

    /** How many may be waiting for their Connect command. */
    public int maxHalfOpen() {
        return maxQueues / 2;
    }

    /** Fewer, so that they lock about as much memory as {@code maxQueues} do on other devices. */
    public int maxOnIwarp() {
        return Math.max(LEAST_ON_IWARP, maxQueues / 4);
    }

    /** An operator who lets one host take every queue means those on iWARP too. */
    public int maxOnIwarpPerHost() {
        return maxQueuesPerHost >= maxQueues ? maxOnIwarp() : leavingRoomForOthers(maxOnIwarp());
    }

    /** Linux opens all of a controller's I/O queues before it sends Connect on the first, and reconnects all its controllers at once. */
    public int maxHalfOpenPerHost() {
        return Math.max(TargetLimits.MAX_IO_QUEUES, maxQueues / 4);
    }
}
