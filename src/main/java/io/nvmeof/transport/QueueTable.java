package io.nvmeof.transport;

import io.nvmeof.nvme.TransportType;
import io.nvmeof.reactor.BufferHolder;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The queues of all transports, and the limits on their number. Any thread; it locks, but only to connect and disconnect.
 */
public final class QueueTable {
    /** What one address has. */
    private static final class Host {
        final Set<Place> places = new HashSet<>();

        int onIwarp;
        int halfOpen;
    }

    /**
     * A queue's place, from its admission until its memory is freed. A hung disk can keep that for long after the queue
     * pair, and a host that reconnects again and again must not pile such memory up.
     */
    public final class Place {

        private final TransportType transport;
        private final int reactor;
        private final InetAddress address;
        private final Host host;
        private final boolean io;
        private final boolean iwarp;
        private boolean halfOpen = true;
        private @Nullable String holderName;
        private @Nullable BufferHolder holder;

        private Place(TransportType transport, int reactor, InetAddress address, Host host, boolean io, boolean iwarp) {

            this.transport = transport;
            this.reactor = reactor;
            this.address = address;
            this.host = host;
            this.io = io;
            this.iwarp = iwarp;
        }

        public int reactor() {
            return reactor;
        }

        /** The use of the reactor's pool by all queues that come from this address and ask with this name. */
        public BufferHolder bufferHolder(String name) {
            synchronized (QueueTable.this) {
                holder = host.places.stream()
                        .filter(other -> other.reactor == reactor && name.equals(other.holderName))
                        .findAny()
                        .map(other -> other.holder)
                        .orElseGet(BufferHolder::new);
                holderName = name;
                return holder;
            }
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
                connected.merge(transport, -1, Integer::sum);
            }
        }

        /** The memory is freed too. */
        public void release() {
            synchronized (QueueTable.this) {
                count--;
                iwarpCount -= iwarp ? 1 : 0;
                host.onIwarp -= iwarp ? 1 : 0;
                host.places.remove(this);
                if (host.places.isEmpty()) {
                    hosts.remove(address);
                }
            }
        }
    }

    private final QueueLimits limits;

    private final Map<InetAddress, Host> hosts = new HashMap<>();
    private final Map<TransportType, Integer> connected = new EnumMap<>(TransportType.class);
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
    public synchronized Place admit(TransportType transport, InetAddress address, boolean io, boolean iwarp)
            throws LimitReachedException {
        Host host = Objects.requireNonNullElseGet(hosts.get(address), Host::new);
        refuseIf(count, limits.maxQueues(), "queues");
        refuseIf(iwarp ? iwarpCount : 0, limits.maxOnIwarp(), "queues on iWARP devices");
        refuseIf(host.places.size(), limits.maxQueuesPerHost(), "queues from one address");
        refuseIf(iwarp ? host.onIwarp : 0, limits.maxOnIwarpPerHost(), "queues from one address on iWARP devices");
        refuseIf(halfOpenCount, limits.maxHalfOpen(), "queues that have not sent Connect");
        refuseIf(host.halfOpen, limits.maxHalfOpenPerHost(), "queues from one address that have not sent Connect");
        int[] load = perReactor(io);
        int reactor = IntStream.range(0, load.length)
                .boxed()
                .min(Comparator.comparingInt(i -> load[i]))
                .orElseThrow();

        hosts.put(address, host);

        host.halfOpen++;
        load[reactor]++;
        count++;
        iwarpCount += iwarp ? 1 : 0;
        host.onIwarp += iwarp ? 1 : 0;
        halfOpenCount++;
        connected.merge(transport, 1, Integer::sum);
        var place = new Place(transport, reactor, address, host, io, iwarp);
        host.places.add(place);
        return place;
    }

    private static void refuseIf(int present, int limit, String what) throws LimitReachedException {
        if (present >= limit) {
            throw new LimitReachedException("the limit of " + limit + " " + what + " is reached");
        }
    }

    /** How many have their connection still. */
    public synchronized int connected(TransportType transport) {
        return connected.getOrDefault(transport, 0);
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
