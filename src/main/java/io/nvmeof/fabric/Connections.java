package io.nvmeof.fabric;

import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.AsyncEvent;
import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.sys.rdma.ConnectionManager;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;

/** Every connection that holds an id, and what the connection manager's and the devices' events mean for each. */
final class Connections implements DeviceClient {
    private final ConnectionManager cm;
    private final DeviceTracker tracker;
    private final Executor cmThread;
    private final FabricCounters counters;
    private final EventSink events;

    private final Map<Long, Connection> byId = new HashMap<>();
    private final Map<Long, Connection> byQueuePair = new HashMap<>();
    private final Groups<RdmaDevice> byDevice = new Groups<>();
    private final Groups<Listener> byListener = new Groups<>();
    private final Map<RdmaDevice, Runnable> leavingDevices = new HashMap<>();
    private final Set<Listener> leavingListeners = new HashSet<>();

    Connections(
            ConnectionManager cm, DeviceTracker tracker, Executor cmThread, FabricCounters counters, EventSink events) {
        this.cm = cm;
        this.tracker = tracker;
        this.cmThread = cmThread;
        this.counters = counters;
        this.events = events;
    }

    /** Creates the queue pair, and takes the request's id with it. The caller must accept or close the result. */
    Connection open(PendingRequest pending, Origin origin, DataPath.Device device, QueueRequest request)
            throws QueueRefusedException, NativeException {
        // Not looked up by id: a late request to close could hit a new connection at the same address.
        var opened = new AtomicReference<Connection>();
        DataPath.QueuePair queue = device.createQueue(
                request,
                reason -> cmThread.execute(
                        () -> Optional.ofNullable(opened.get()).ifPresent(connection -> connection.close(reason))));
        long handle = queue.handle();
        var connection = new Connection(cm, cmThread, pending.takeId(), origin, queue, gone -> forget(gone, handle));
        opened.set(connection);
        byId.put(connection.id(), connection);
        byQueuePair.put(handle, connection);
        byDevice.add(origin.device(), connection);
        byListener.add(origin.listener(), connection);
        return connection;
    }

    private void forget(Connection connection, long handle) {
        Origin origin = connection.origin();
        byId.remove(connection.id());
        byQueuePair.remove(handle);
        if (byListener.removeLast(origin.listener(), connection)) {
            leavingListeners.remove(origin.listener());
        }
        if (byDevice.removeLast(origin.device(), connection)) {
            Optional.ofNullable(leavingDevices.remove(origin.device())).ifPresent(Runnable::run);
        }
    }

    /** Returns false if the event's id is not a connection's. */
    boolean onEvent(CmEvent event) {
        Connection connection = byId.get(event.id());
        if (connection == null) {
            return false;
        }
        switch (event.type()) {
            case ESTABLISHED -> connection.established();
            case DISCONNECTED, TIMEWAIT_EXIT -> connection.close("the host disconnected");
            case REJECTED -> hostLeft(connection, Departure.ofReject(event.status()));
            case UNREACHABLE, CONNECT_ERROR -> hostLeft(connection, Departure.UNREACHABLE);
            case ADDR_CHANGE -> connection.close("the target's hardware address changed, as in a bond fail-over");
            case DEVICE_REMOVAL -> tracker.remove(connection.origin().device(), "was removed");
            case CONNECT_REQUEST, OTHER -> {}
        }
        return true;
    }

    private void hostLeft(Connection connection, Departure departure) {
        if (connection.awaitsHost()) {
            reportDeparture(connection.origin(), departure);
        }
        connection.close(departure.words());
    }

    void reportDeparture(Origin origin, Departure departure) {
        counters.departures.increment(departure);
        events.emit(origin.event(EventType.CONNECT_ABANDONED, departure.words(), FabricCounters.label(departure)));
    }

    @Override
    public void queuePairEvent(AsyncEvent event) {
        Connection connection = byQueuePair.get(event.queuePair());
        if (connection == null) {
            return;
        }
        if (event.kind() == AsyncEvent.Kind.COMMUNICATION_ESTABLISHED) {
            connection.dataArrived();
        } else {
            connection.close("the device reported: " + event.description());
        }
    }

    @Override
    public void added(RdmaDevice device) {}

    @Override
    public void removed(RdmaDevice device, Runnable done) {
        if (countOn(device) == 0) {
            done.run();
        } else {
            leavingDevices.put(device, done);
            byDevice.of(device).forEach(connection -> connection.close(device.removalReason()));
        }
    }

    void closeAllOf(Listener listener, String reason) {
        if (countOf(listener) > 0) {
            leavingListeners.add(listener);
            byListener.of(listener).forEach(connection -> connection.close(reason));
        }
    }

    /** Whether a connection of a removed listener is still being freed. */
    boolean outliveTheirListener() {
        return !leavingListeners.isEmpty();
    }

    int countOn(RdmaDevice device) {
        return byDevice.of(device).size();
    }

    int countOf(Listener listener) {
        return byListener.of(listener).size();
    }

    private static final class Groups<K> {
        private final Map<K, Set<Connection>> groups = new HashMap<>();

        Set<Connection> of(K key) {
            return groups.getOrDefault(key, Set.of());
        }

        void add(K key, Connection connection) {
            groups.computeIfAbsent(key, _ -> new LinkedHashSet<>()).add(connection);
        }

        /** Removes the connection, and says whether it was the last of its group. */
        boolean removeLast(K key, Connection connection) {
            of(key).remove(connection);
            return of(key).isEmpty() && groups.remove(key) != null;
        }
    }
}
