package io.nvmeof.transport;

import io.nvmeof.reactor.BufferHolder;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The queues of all transports, and the limits on their number. Any thread; it locks, but only to connect and disconnect.
 */
public final class QueueTable {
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
    public final class Place {

        private final int reactor;
        private final InetAddress address;
        private final Host host;
        private final boolean io;
        private final boolean iwarp;
        private boolean halfOpen = true;

        private Place(int reactor, InetAddress address, Host host, boolean io, boolean iwarp) {

            this.reactor = reactor;
            this.address = address;
            this.host = host;
            this.io = io;
            this.iwarp = iwarp;
        }

        public int reactor() {
            return reactor;
        }

        /** The host's use of the reactor's pool. */
        public BufferHolder bufferHolder() {
            return host.buffers[reactor];
        }

        public void leaveHalfOpen() {
            synchronized (QueueTable.this) {
                if (halfOpen) {
                    halfOpen = false;
                    host.halfOpen--;
                    halfOpenCount--;
                }
            }
        }

        /** The connection is gone. */
        public void vacate() {
            synchronized (QueueTable.this) {
                leaveHalfOpen();

                perReactor(io)[reactor]--;
            }
        }

        /** The memory is freed too. */
        public void release() {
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

    private final Map<InetAddress, Host> hosts = new HashMap<>();
    private final int[] ioPerReactor;
    private final int[] adminPerReactor;
    private int count;
    private int iwarpCount;
    private int halfOpenCount;

    public QueueTable(QueueLimits limits, int reactors) {
        this.limits = limits;

        ioPerReactor = new int[reactors];
        adminPerReactor = new int[reactors];
    }

    /** Admin queues are nearly idle, so they are spread apart from I/O queues. */
    private int[] perReactor(boolean io) {
        return io ? ioPerReactor : adminPerReactor;
    }

    /** Finds a place on the reactor that has the fewest queues. */
    public synchronized Place admit(InetAddress address, boolean io, boolean iwarp) throws LimitReachedException {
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

        hosts.put(address, host);
        host.queues++;
        host.halfOpen++;
        load[reactor]++;
        count++;
        iwarpCount += iwarp ? 1 : 0;
        host.onIwarp += iwarp ? 1 : 0;
        halfOpenCount++;
        return new Place(reactor, address, host, io, iwarp);
    }

    private static void refuseIf(int present, int limit, String what) throws LimitReachedException {
        if (present >= limit) {
            throw new LimitReachedException("the limit of " + limit + " " + what + " is reached");
        }
    }

    public
    /** How many have their connection still. */
    synchronized int connected() {
        return IntStream.of(ioPerReactor).sum() + IntStream.of(adminPerReactor).sum();
    }

    public QueueLimits limits() {
        return limits;
    }

    /** The message names the limit. */
    public static final class LimitReachedException extends Exception {
        private static final long serialVersionUID = 1;

        private LimitReachedException(String message) {
            super(message);
        }
    }
}
