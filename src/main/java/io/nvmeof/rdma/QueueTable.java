package io.nvmeof.rdma;

import io.nvmeof.nvme.RdmaRejectStatus;
import java.net.InetAddress;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every queue, by the slot in its work ids, and the limits on their number. The connection manager's thread changes it,
 * and reactors look queues up.
 */
final class QueueTable {
    /** A queue's place, from its admission until its queue pair is destroyed. */
    final class Place {
        private final long tag;
        private final int reactor;
        private final InetAddress host;
        private final boolean io;
        private final AtomicBoolean halfOpen = new AtomicBoolean(true);

        private Place(long tag, int reactor, InetAddress host, boolean io) {
            this.tag = tag;
            this.reactor = reactor;
            this.host = host;
            this.io = io;
        }

        long tag() {
            return tag;
        }

        int reactor() {
            return reactor;
        }

        /** Before the accept, so that the reactor finds the queue when its first capsule comes. */
        void publish(RdmaQueue queue) {
            queues.set(WorkId.slot(tag), queue);
        }

        /** Any thread. */
        void leaveHalfOpen() {
            if (halfOpen.compareAndSet(true, false)) {
                halfOpenCount.decrementAndGet();
            }
        }

        void release() {
            leaveHalfOpen();
            queues.set(WorkId.slot(tag), null);
            taken.clear(WorkId.slot(tag));
            perHost.computeIfPresent(host, (_, queuesOfHost) -> queuesOfHost == 1 ? null : queuesOfHost - 1);
            perReactor(io)[reactor]--;
            count.decrementAndGet();
        }
    }

    private final QueueLimits limits;
    private final AtomicReferenceArray<@Nullable RdmaQueue> queues;
    private final BitSet taken = new BitSet();
    private final Map<InetAddress, Integer> perHost = new HashMap<>();
    private final int[] ioPerReactor;
    private final int[] adminPerReactor;
    private final AtomicInteger halfOpenCount = new AtomicInteger();
    private final AtomicInteger count = new AtomicInteger();
    private int serial;

    QueueTable(QueueLimits limits, int reactors) {
        this.limits = limits;
        queues = new AtomicReferenceArray<>(limits.maxQueues());
        ioPerReactor = new int[reactors];
        adminPerReactor = new int[reactors];
    }

    /** Admin queues are nearly idle, so they are spread apart from I/O queues. */
    private int[] perReactor(boolean io) {
        return io ? ioPerReactor : adminPerReactor;
    }

    /** Finds a place on the reactor that has the fewest queues. */
    Place admit(InetAddress host, boolean io) throws QueueRefusedException {
        refuseIf(count.get(), limits.maxQueues(), "queues");
        refuseIf(perHost.getOrDefault(host, 0), limits.maxQueuesPerHost(), "queues from one address");
        refuseIf(halfOpenCount.get(), limits.maxQueues() / 2, "queues that have not sent Connect");
        int[] load = perReactor(io);
        int reactor = IntStream.range(0, load.length)
                .boxed()
                .min(Comparator.comparingInt(i -> load[i]))
                .orElseThrow();
        int slot = taken.nextClearBit(0);
        taken.set(slot);
        perHost.merge(host, 1, Integer::sum);
        load[reactor]++;
        halfOpenCount.incrementAndGet();
        count.incrementAndGet();
        return new Place(WorkId.queueTag(slot, serial++), reactor, host, io);
    }

    private static void refuseIf(int present, int limit, String what) throws QueueRefusedException {
        if (present >= limit) {
            throw new QueueRefusedException(
                    RdmaRejectStatus.NO_RESOURCES, "the limit of " + limit + " " + what + " is reached");
        }
    }

    /** Returns null if the work's queue is gone. */
    @Nullable
    RdmaQueue find(long workId) {
        RdmaQueue queue = queues.get(WorkId.slot(workId));
        return queue != null && queue.tag() == WorkId.queueTagOf(workId) ? queue : null;
    }

    int count() {
        return count.get();
    }
}
