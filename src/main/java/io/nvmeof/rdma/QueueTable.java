package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.transport.QueueLimits;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Every queue, by the slot in its work ids, and the limits on their number. Any thread; it locks, but only to connect and
 * disconnect.
 */
final class QueueTable {
    /** What one address has. */
    private final class Host {
        final BufferHolder[] buffers = new BufferHolder[ioPerReactor.length];
        int queues;
        int onIwarp;
        int halfOpen;

        Host() {
            Arrays.setAll(buffers, _ -> new BufferHolder());
        }
    }

    /**
     * A queue's place, from its admission until its memory is freed. A hung disk can keep that for long after the queue
     * pair, and a host that reconnects again and again must not pile such memory up.
     */
    final class Place {
        private final long tag;
        private final int reactor;
        private final InetAddress address;
        private final Host host;
        private final boolean io;
        private final boolean iwarp;
        private boolean halfOpen = true;

        private Place(long tag, int reactor, InetAddress address, Host host, boolean io, boolean iwarp) {
            this.tag = tag;
            this.reactor = reactor;
            this.address = address;
            this.host = host;
            this.io = io;
            this.iwarp = iwarp;
        }

        long tag() {
            return tag;
        }

        int reactor() {
            return reactor;
        }

        /** The host's use of the reactor's pool. */
        BufferHolder bufferHolder() {
            return host.buffers[reactor];
        }

        /** Before the accept, so that the reactor finds the queue when its first capsule comes. */
        void publish(RdmaQueue queue) {
            queues.set(WorkId.slot(tag), queue);
        }

        void leaveHalfOpen() {
            synchronized (QueueTable.this) {
                if (halfOpen) {
                    halfOpen = false;
                    host.halfOpen--;
                    halfOpenCount--;
                }
            }
        }

        /** The queue pair is destroyed. */
        void vacate() {
            synchronized (QueueTable.this) {
                leaveHalfOpen();
                queues.set(WorkId.slot(tag), null);
                slots.clear(WorkId.slot(tag));
                perReactor(io)[reactor]--;
            }
        }

        /** The memory is freed too. */
        void release() {
            synchronized (QueueTable.this) {
                count--;
                iwarpCount -= iwarp ? 1 : 0;
                host.onIwarp -= iwarp ? 1 : 0;
                if (--host.queues == 0) {
                    hosts.remove(address);
                }
            }
        }
    }

    private final QueueLimits limits;
    private final AtomicReferenceArray<@Nullable RdmaQueue> queues;
    private final BitSet slots = new BitSet();
    private final Map<InetAddress, Host> hosts = new HashMap<>();
    private final int[] ioPerReactor;
    private final int[] adminPerReactor;
    private int count;
    private int iwarpCount;
    private int halfOpenCount;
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
    synchronized Place admit(InetAddress address, boolean io, boolean iwarp) throws QueueRefusedException {
        Host host = Objects.requireNonNullElseGet(hosts.get(address), Host::new);
        refuseIf(count, limits.maxQueues(), "queues");
        refuseIf(iwarp ? iwarpCount : 0, limits.maxOnIwarp(), "queues on iWARP devices");
        refuseIf(host.queues, limits.maxQueuesPerHost(), "queues from one address");
        refuseIf(iwarp ? host.onIwarp : 0, limits.maxOnIwarpPerHost(), "queues from one address on iWARP devices");
        refuseIf(halfOpenCount, limits.maxHalfOpen(), "queues that have not sent Connect");
        refuseIf(host.halfOpen, limits.maxHalfOpenPerHost(), "queues from one address that have not sent Connect");
        int[] load = perReactor(io);
        int reactor = IntStream.range(0, load.length)
                .boxed()
                .min(Comparator.comparingInt(i -> load[i]))
                .orElseThrow();
        int slot = slots.nextClearBit(0);
        slots.set(slot);
        hosts.put(address, host);
        host.queues++;
        host.halfOpen++;
        load[reactor]++;
        count++;
        iwarpCount += iwarp ? 1 : 0;
        host.onIwarp += iwarp ? 1 : 0;
        halfOpenCount++;
        return new Place(WorkId.queueTag(slot, serial++), reactor, address, host, io, iwarp);
    }

    private static void refuseIf(int present, int limit, String what) throws QueueRefusedException {
        if (present >= limit) {
            throw new QueueRefusedException(
                    RdmaRejectStatus.NO_RESOURCES, "the limit of " + limit + " " + what + " is reached");
        }
    }

    /** Takes no lock. Returns null if the work's queue is gone. */
    @Nullable
    RdmaQueue find(long workId) {
        RdmaQueue queue = queues.get(WorkId.slot(workId));
        return queue != null && queue.tag() == WorkId.queueTagOf(workId) ? queue : null;
    }

    synchronized int queuePairs() {
        return slots.cardinality();
    }
}
