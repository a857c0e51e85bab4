package io.nvmeof.rdma;

/**
 * How many queues there may be, admin queues included. Each takes about half a MiB of locked memory, or three on iWARP.
 * Half of {@code maxQueues} may be waiting for their Connect command.
 *
 * @param maxQueuesPerHost by the host's address, as its NQN is not known until it is connected
 */
public record QueueLimits(int maxQueues, int maxQueuesPerHost) {
    public static final int MOST_QUEUES = 1 << WorkId.SLOT_BITS;
    public static final QueueLimits DEFAULT = new QueueLimits(4096, 1024);

    public QueueLimits {
        if (maxQueues < 2 || maxQueues > MOST_QUEUES || maxQueuesPerHost < 2) {
            throw new IllegalArgumentException("A limit on queues must be 2 to " + MOST_QUEUES);
        }
    }
}
