package io.nvmeof.tcp;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.Target;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.LocalAddress;
import io.nvmeof.sys.net.Sockets;
import io.nvmeof.sys.net.Waiter;
import io.nvmeof.transport.ListenerStatus;
import io.nvmeof.transport.QueueTable;
import io.nvmeof.transport.WantedListener;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The configured listeners, kept in step with the configuration and the addresses, and the queues that they let in. */
final class TcpListeners {
    private static final int QUEUE_ID = Pdu.COMMON_BYTES + 42;

    private final Target target;
    private final Reactors reactors;
    private final QueueTable table;
    private final Newcomers newcomers;
    private final Executor ownThread;
    private final TcpListener.Shared shared;
    private final Map<String, TcpListener> byName = new TreeMap<>();
    private final Set<TcpListener> leaving = new HashSet<>();

    /** By reactor. One is made for its reactor's first queue. */
    private final Map<Integer, SocketPoller> pollers = new HashMap<>();

    TcpListeners(
            Target target,
            Reactors reactors,
            QueueTable table,
            Descriptors descriptors,
            Executor ownThread,
            Waiter waiter,
            TcpCounters counters,
            Clock clock)
            throws NativeException {
        this.target = target;
        this.reactors = reactors;
        this.table = table;
        newcomers = new Newcomers(table.limits());
        this.ownThread = ownThread;
        var lobby = new Lobby(
                table.limits().maxHalfOpen(),
                descriptors,
                target.waitingQueues(),
                this::admit,
                counters,
                target.events(),
                clock);
        waiter.watch(lobby.fd(), lobby::serve);
        shared = new TcpListener.Shared(waiter, lobby, counters, target.events(), clock);
    }

    /** Takes no new address. The next {@link #reconcile} binds, so that listeners can swap their addresses in one step. */
    void apply(List<WantedListener> wanted) {
        Map<String, WantedListener> wantedByName =
                wanted.stream().collect(Collectors.toMap(WantedListener::name, each -> each));
        for (TcpListener listener : List.copyOf(byName.values())) {
            WantedListener next = wantedByName.get(listener.name());
            if (next == null || !listener.hasAddressOf(next)) {
                remove(
                        listener,
                        "listener " + listener.name() + (next == null ? " was removed" : " was given another address"));
            }
        }
        for (WantedListener each : wanted) {
            byName.computeIfAbsent(each.name(), _ -> new TcpListener(each, shared))
                    .setTrafficClass(each.trafficClass());
        }
        byName.values().forEach(TcpListener::retryNow);
    }

    void removeAll(String reason) {
        List.copyOf(byName.values()).forEach(listener -> remove(listener, reason));
    }

    private void remove(TcpListener listener, String reason) {
        byName.remove(listener.name());
        listener.close(reason);
        leaving.add(listener);
    }

    /** @param hinted whether the kernel has told of a change */
    void scan(boolean hinted) {
        shared.lobby().closeOverdue();
        List<LocalAddress> addresses = byName.isEmpty() ? List.of() : LocalAddress.all();
        for (TcpListener listener : byName.values()) {
            listener.follow(addresses);
            if (hinted) {
                listener.retryNow();
            }
        }
    }

    void reconcile() {
        byName.values().forEach(TcpListener::bindIfDue);
    }

    long nanosUntilDue() {
        return byName.values().stream()
                .mapToLong(TcpListener::nanosUntilDue)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** Whether a queue of a removed listener has yet to end. */
    boolean haveLeftovers() {
        leaving.removeIf(listener -> listener.queues().isEmpty());
        return !leaving.isEmpty();
    }

    List<ListenerStatus> status() {
        return byName.values().stream().map(TcpListener::status).toList();
    }

    private @Nullable String admit(Arrival arrival, byte[] firstBytes) {
        // Only to spread I/O queues evenly. The Connect command that succeeds decides what the queue is.
        boolean io = firstBytes.length > QUEUE_ID && firstBytes[QUEUE_ID] != 0;
        QueueTable.Place place;
        try {
            place = table.admit(TransportType.TCP, arrival.route().remote().getAddress(), io, /* iwarp= */ false);
        } catch (QueueTable.LimitReachedException full) {
            return full.getMessage();
        }
        TcpListener listener = requireNonNull(byName.get(arrival.route().listener()));
        try {
            var queue = new TcpQueue(
                    target,
                    pollerOf(place.reactor()),
                    arrival,
                    place,
                    new QueueMemory(),
                    (ended, ending) -> ownThread.execute(() -> {
                        listener.queues().remove(ended);
                        newcomers.remove(ended);
                        closeSocket(arrival, ending);
                    }));
            listener.queues().add(queue);
            newcomers.add(queue, arrival.route().remote().getAddress());
            queue.start(firstBytes);
            shared.counters().accepts.increment();
            return null;
        } catch (NativeException failure) {
            place.vacate();
            place.release();
            return "the target could not set up a queue: " + failure.getMessage();
        }
    }

    private SocketPoller pollerOf(int reactor) throws NativeException {
        SocketPoller poller = pollers.get(reactor);
        if (poller == null) {
            poller = new SocketPoller(reactors.all().get(reactor), shared.counters());
            pollers.put(reactor, poller);
        }
        return poller;
    }

    private void closeSocket(Arrival arrival, TcpQueue.Ending ending) {
        switch (ending) {
            case CLOSE -> Libc.close(arrival.fd());
            case LINGER -> shared.lobby().linger(arrival.fd(), arrival.route());
            case RESET -> Sockets.reset(arrival.fd());
        }
    }

    /** Once there is no listener and no leftover. */
    void close() {
        shared.lobby().close();
        pollers.values().forEach(SocketPoller::close);
    }
}
