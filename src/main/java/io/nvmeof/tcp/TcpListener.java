package io.nvmeof.tcp;

import io.nvmeof.core.catalog.Route;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.LocalAddress;
import io.nvmeof.sys.net.Sockets;
import io.nvmeof.sys.net.Waiter;
import io.nvmeof.transport.Backoff;
import io.nvmeof.transport.ListenAddress;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.WantedListener;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The wish to listen on one address and port, which outlives any socket. Every fault takes the same way: {@link #drop} the
 * socket, and let {@link #bindIfDue} make a new one. Connections outlive that, and go on if their address returns in time.
 */
final class TcpListener {
    /** Also how late we notice what nothing announces, such as another process giving up the port. */
    private static final Duration LONGEST_RETRY_WAIT = Duration.ofSeconds(1);

    /** So that a flood of connections cannot keep the thread from those that it has. */
    private static final int ACCEPTS_PER_TURN = 32;

    private static final int UNBOUND = -1;

    /** What all listeners work with. */
    record Shared(Waiter waiter, Lobby lobby, TcpCounters counters, EventSink events, Clock clock) {}

    private final Shared shared;
    private final String name;
    private final ListenAddress address;
    private final int port;
    private final Backoff retry;
    private final Set<TcpQueue> queues = new HashSet<>();
    private @Nullable Integer trafficClass;
    private int fd = UNBOUND;
    private SortedSet<Integer> interfaces = new TreeSet<>();
    private boolean wasBound;

    /** Why it waits, or what hampers it while it listens. */
    private @Nullable String trouble;

    private boolean reportedWaiting;

    TcpListener(WantedListener wanted, Shared shared) {
        this.shared = shared;
        name = wanted.name();
        address = ListenAddress.parse(wanted.address());
        port = wanted.port();
        retry = new Backoff(shared.clock(), LONGEST_RETRY_WAIT);
    }

    String name() {
        return name;
    }

    Set<TcpQueue> queues() {
        return queues;
    }

    boolean hasAddressOf(WantedListener wanted) {
        return address.equals(ListenAddress.parse(wanted.address())) && port == wanted.port();
    }

    /** For connections from now on. */
    void setTrafficClass(@Nullable Integer wanted) {
        trafficClass = wanted;
    }

    long nanosUntilDue() {
        return fd == UNBOUND ? retry.nanosUntilDue() : Long.MAX_VALUE;
    }

    void bindIfDue() {
        if (fd != UNBOUND || !retry.isDue()) {
            return;
        }
        interfaces = address.interfacesIn(LocalAddress.all());
        try {
            if (address.needsZone() && interfaces.isEmpty()) {
                throw Errno.failure("bind", Errno.EADDRNOTAVAIL);
            }
            fd = Sockets.listen(address.socketAddress(port, interfaces));
        } catch (NativeException failure) {
            retry.failed();
            await(address.explain(failure, port));
            return;
        }
        shared.waiter().watch(fd, this::accept);
        shared.counters().rebinds.add(wasBound ? 1 : 0);
        wasBound = true;
        reportedWaiting = false;
        trouble = whyNoLink();
        announce(EventType.LISTENER_LISTENING, "listening on " + address.withPort(port) + " over TCP");
    }

    /** A socket hears nothing of its address going, and one with a link-local address stays with its old interface. */
    void follow(List<LocalAddress> addresses) {
        if (fd == UNBOUND || address.isWildcard()) {
            return;
        }
        SortedSet<Integer> current = address.interfacesIn(addresses);
        if (address.needsZone() && !current.isEmpty() && !current.equals(interfaces)) {
            drop("address " + address + " moved to another network interface");
        } else if (current.isEmpty() && (address.needsZone() || !canBind())) {
            drop(address.absence());
        } else {
            interfaces = current;
            trouble = whyNoLink();
        }
    }

    /** An address can be local without being on any interface, as all of 127.0.0.0/8 is. */
    private boolean canBind() {
        try {
            Libc.close(Sockets.bind(address.socketAddress(0, interfaces)));
            return true;
        } catch (NativeException failure) {
            return failure.errno() != Errno.EADDRNOTAVAIL;
        }
    }

    private @Nullable String whyNoLink() {
        return interfaces.isEmpty() || interfaces.stream().anyMatch(LocalAddress::hasLink)
                ? null
                : "the network interface of " + address + " has no link";
    }

    void retryNow() {
        retry.reset();
    }

    private void accept() {
        try {
            for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
                Sockets.Accepted socket = Sockets.accept(fd);
                if (socket == null) {
                    return;
                }
                mark(socket);
                shared.lobby()
                        .enter(socket.fd(), new Route(name, TransportType.TCP, null, socket.local(), socket.remote()));
            }
        } catch (NativeException failure) {
            // The connection that it could not take would wake the thread again and again.
            shared.counters().setupFailures.increment();
            drop("cannot take connections on " + address.withPort(port) + ": " + failure.getMessage());
            retry.failed();
        }
    }

    private void mark(Sockets.Accepted socket) throws NativeException {
        try {
            if (trafficClass != null) {
                Sockets.setTrafficClass(socket, trafficClass);
            }
        } catch (NativeException failure) {
            Libc.close(socket.fd());
            throw failure;
        }
    }

    private void drop(String reason) {
        closeSocket();
        retry.reset();
        await(reason);
    }

    private void await(String reason) {
        trouble = reason;
        if (!reportedWaiting) {
            reportedWaiting = true;
            announce(EventType.LISTENER_WAITING, reason);
        }
    }

    private void announce(EventType type, String reason) {
        shared.events().emit(new Event(type, name, reason, Map.of("address", address.withPort(port))));
    }

    private void closeSocket() {
        if (fd != UNBOUND) {
            shared.waiter().unwatch(fd);
            Libc.close(fd);
            fd = UNBOUND;
        }
    }

    /** Its queues end a little later, each on its reactor. */
    void close(String reason) {
        closeSocket();
        shared.lobby().closeAllOf(name);
        queues.forEach(queue -> queue.close(reason));
        shared.events().emit(new Event(EventType.LISTENER_REMOVED, name, reason));
    }

    ListenerStatus status() {
        ListenerStatus.State state = fd == UNBOUND ? ListenerStatus.State.WAITING : ListenerStatus.State.LISTENING;
        return new ListenerStatus(name, state, trouble, List.of(), trouble == null, queues.size(), null);
    }
}
