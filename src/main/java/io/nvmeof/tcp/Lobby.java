package io.nvmeof.tcp;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.WaitingQueues;
import io.nvmeof.core.catalog.Route;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.Struct;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.sys.Epoll;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.Sockets;
import io.nvmeof.transport.ListenAddress;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The connections that are no queue: those that have not begun their first command, and those that linger after a
 * termination request. One costs a descriptor and no more, and when there are too many, {@link #evict} makes room. So a
 * flood of silent connections keeps no host out. It lives on the transport's thread.
 */
final class Lobby {
    private static final Duration LINGER = Duration.ofSeconds(2);
    private static final int DISCARD_BYTES = 64 << 10;

    /** Takes a connection over, with what has come of its first PDU. Returns why not, or null. */
    @FunctionalInterface
    interface Admission {
        @Nullable
        String admit(Arrival arrival, byte[] firstBytes);
    }

    private record Group(InetAddress address, boolean greeted) {}

    private final class Visitor {
        final int fd;
        final Route route;
        final byte[] received = new byte[Pdu.INIT_BYTES];
        int receivedBytes;
        long sinceNanos = clock.nanos();

        /** Null until its connection request is answered. */
        @Nullable
        Terms terms;

        boolean leaving;

        Visitor(int fd, Route route) {
            this.fd = fd;
            this.route = route;
        }

        Group group() {
            return new Group(route.remote().getAddress(), terms != null);
        }

        byte[] bytes() {
            return Arrays.copyOf(received, receivedBytes);
        }

        Struct header() {
            return new Struct(ByteBuffer.wrap(received));
        }
    }

    private final int capacity;
    private final Descriptors descriptors;
    private final WaitingQueues waitingQueues;
    private final Admission admission;
    private final TcpCounters counters;
    private final EventSink events;
    private final Clock clock;
    private final Epoll epoll = new Epoll();
    private final Arena arena = Arena.ofShared();
    private final long buffer = arena.allocate(DISCARD_BYTES).address();
    private final Map<Integer, Visitor> byFd = new HashMap<>();

    /** The oldest first. */
    private final Map<Group, LinkedHashSet<Visitor>> byGroup = new HashMap<>();

    private int greeted;

    Lobby(
            int capacity,
            Descriptors descriptors,
            WaitingQueues waitingQueues,
            Admission admission,
            TcpCounters counters,
            EventSink events,
            Clock clock)
            throws NativeException {
        this.capacity = capacity;
        this.descriptors = descriptors;
        this.waitingQueues = waitingQueues;
        this.admission = admission;
        this.counters = counters;
        this.events = events;
        this.clock = clock;
    }

    /** When it is readable, call {@link #serve}. */
    int fd() {
        return epoll.fd();
    }

    /** Takes a socket that was just accepted. */
    void enter(int fd, Route route) {
        if (descriptors.allowsSocket(fd)) {
            makeRoom();
            add(new Visitor(fd, route));
        } else if (!byFd.isEmpty()) {
            // Otherwise the next would get the freed descriptor on top, and a flood would creep past the share.
            add(new Visitor(Sockets.moveOver(fd, evict()), route));
        } else {
            Libc.close(fd);
            refuse(
                    route,
                    counters.noResources,
                    "the limit of " + descriptors.limit() + " file descriptors is nearly used up; "
                            + Descriptors.REMEDY);
        }
    }

    /** Takes the socket of a queue that has sent a termination request. */
    void linger(int fd, Route route) {
        makeRoom();
        var visitor = new Visitor(fd, route);
        beginLeaving(visitor);
        add(visitor);
    }

    private void makeRoom() {
        if (byFd.size() >= capacity) {
            Libc.close(evict());
        }
    }

    /**
     * Takes out the oldest of the address that has the most, and returns its socket. Those that were greeted and the rest
     * count apart, and the larger part gives way: a host has many greeted ones waiting, which would otherwise lose to a
     * flood from many addresses.
     */
    private int evict() {
        boolean mostlyGreeted = 2 * greeted > byFd.size();
        Visitor oldest = byGroup.entrySet().stream()
                .filter(group -> group.getKey().greeted() == mostlyGreeted)
                .map(Map.Entry::getValue)
                .max(Comparator.comparingInt(Set::size))
                .orElseThrow()
                .getFirst();
        if (!oldest.leaving) {
            refuse(
                    oldest.route,
                    counters.noResources,
                    "too many connections have not sent Connect, and this was the oldest of the address that has the most");
        }
        remove(oldest);
        return oldest.fd;
    }

    private void add(Visitor visitor) {
        try {
            epoll.add(visitor.fd);
        } catch (NativeException failure) {
            Libc.close(visitor.fd);
            counters.setupFailures.increment();
            events.emit(event(
                    EventType.CONNECT_FAILED,
                    visitor.route,
                    "the target could not watch a connection: " + failure.getMessage()));
            return;
        }
        byFd.put(visitor.fd, visitor);
        joinGroup(visitor);
    }

    private void joinGroup(Visitor visitor) {
        byGroup.computeIfAbsent(visitor.group(), _ -> new LinkedHashSet<>()).add(visitor);
    }

    private void leaveGroup(Visitor visitor) {
        byGroup.computeIfPresent(
                visitor.group(), (_, present) -> present.remove(visitor) && present.isEmpty() ? null : present);
    }

    void serve() {
        int ready = epoll.await(0);
        for (int i = 0; i < ready; i++) {
            read(requireNonNull(byFd.get(epoll.readyFd(i))));
        }
    }

    /** It never reads past the header that it needs, so what follows stays in the socket for the reactor. */
    private void read(Visitor visitor) {
        int whole = visitor.terms == null ? Pdu.INIT_BYTES : Pdu.COMMAND_HEADER_BYTES;
        long result =
                Sockets.receive(visitor.fd, buffer, visitor.leaving ? DISCARD_BYTES : whole - visitor.receivedBytes);
        if (result <= 0 && result != -Errno.EAGAIN) {
            // No event, as probes and scanners do this all day.
            counters.abandoned.add(visitor.leaving ? 0 : 1);
            close(visitor);
        } else if (result > 0 && !visitor.leaving) {
            System.arraycopy(
                    Memory.getBytes(buffer, (int) result), 0, visitor.received, visitor.receivedBytes, (int) result);
            visitor.receivedBytes += (int) result;
            if (visitor.receivedBytes >= Pdu.COMMON_BYTES) {
                proceed(visitor, visitor.receivedBytes == whole);
            }
        }
    }

    private void proceed(Visitor visitor, boolean whole) {
        Terms terms = visitor.terms;
        Struct header = visitor.header();
        if (terms == null) {
            greet(visitor, whole);
        } else if (whole
                || header.u8(Pdu.TYPE) != Pdu.COMMAND
                || header.u8(Pdu.HLEN) != Pdu.COMMAND_HEADER_BYTES
                || header.u32(Pdu.PLEN) < Pdu.COMMAND_HEADER_BYTES) {
            // A PDU that is no command may never get that long, and the queue knows what to answer.
            remove(visitor);
            String refusal = admission.admit(new Arrival(visitor.fd, visitor.route, terms), visitor.bytes());
            if (refusal != null) {
                Libc.close(visitor.fd);
                refuse(visitor.route, counters.noResources, refusal);
            }
        }
    }

    private void greet(Visitor visitor, boolean whole) {
        try {
            Terms.checkStart(visitor.header());
            if (whole) {
                Terms terms = Terms.parse(visitor.header());
                leaveGroup(visitor);
                visitor.terms = terms;
                joinGroup(visitor);
                greeted++;
                visitor.receivedBytes = 0;
                waitingQueues.add(visitor.route, clock.nanos());
                if (!Sockets.sendWhole(visitor.fd, terms.response())) {
                    counters.abandoned.increment();
                    close(visitor);
                }
            }
        } catch (ProtocolException fault) {
            refuse(visitor.route, counters.notNvme, fault.reason());
            var _ = Sockets.sendWhole(visitor.fd, fault.termination(visitor.bytes()));
            beginLeaving(visitor);
        }
    }

    private void beginLeaving(Visitor visitor) {
        Sockets.endSending(visitor.fd);
        visitor.leaving = true;
        visitor.sinceNanos = clock.nanos();
    }

    void closeOverdue() {
        long now = clock.nanos();
        for (Visitor visitor : List.copyOf(byFd.values())) {
            String overdue = visitor.leaving
                    ? null
                    : waitingQueues.whyOverdue(visitor.route, visitor.terms != null, visitor.sinceNanos, now);
            if (overdue != null) {
                refuse(visitor.route, counters.timeouts, overdue);
            }
            if (overdue != null || (visitor.leaving && now - visitor.sinceNanos > LINGER.toNanos())) {
                close(visitor);
            }
        }
    }

    void closeAllOf(String listener) {
        byFd.values().stream()
                .filter(visitor -> visitor.route.listener().equals(listener))
                .toList()
                .forEach(this::close);
    }

    private void close(Visitor visitor) {
        remove(visitor);
        Libc.close(visitor.fd);
    }

    private void remove(Visitor visitor) {
        epoll.remove(visitor.fd);
        byFd.remove(visitor.fd);
        leaveGroup(visitor);
        if (visitor.terms != null) {
            greeted--;
            waitingQueues.remove(visitor.route);
        }
    }

    private void refuse(Route route, LongAdder counter, String reason) {
        counter.increment();
        events.emit(event(EventType.CONNECT_REFUSED, route, reason));
    }

    private static Event event(EventType type, Route route, String reason) {
        return new Event(
                type,
                route.listener(),
                reason,
                Map.of("transport", "tcp", "hostAddress", ListenAddress.describe(route.remote())));
    }

    void close() {
        List.copyOf(byFd.values()).forEach(this::close);
        epoll.close();
        arena.close();
    }
}
