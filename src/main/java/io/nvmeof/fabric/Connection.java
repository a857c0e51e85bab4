package io.nvmeof.fabric;

import io.nvmeof.rdma.DataPath;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.ConnectionManager;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The id and queue pair of one NVMe queue, from the queue pair's creation until both are destroyed. */
final class Connection {
    private enum State {
        CREATED,
        ACCEPTED,
        ESTABLISHED,
        CLOSING
    }

    private final ConnectionManager cm;
    private final Executor cmThread;
    private final long id;
    private final Origin origin;
    private final DataPath.QueuePair queue;
    private final Consumer<Connection> onDestroyed;
    private State state = State.CREATED;

    Connection(
            ConnectionManager cm,
            Executor cmThread,
            long id,
            Origin origin,
            DataPath.QueuePair queue,
            Consumer<Connection> onDestroyed) {
        this.cm = cm;
        this.cmThread = cmThread;
        this.id = id;
        this.origin = origin;
        this.queue = queue;
        this.onDestroyed = onDestroyed;
    }

    long id() {
        return id;
    }

    Origin origin() {
        return origin;
    }

    void accept(PendingRequest pending) throws NativeException {
        pending.accept(
                queue.acceptParameters(),
                origin.device().isRoce() ? origin.listener().trafficClass() : null);
        state = State.ACCEPTED;
    }

    boolean awaitsHost() {
        return state == State.ACCEPTED;
    }

    void established() {
        if (awaitsHost()) {
            state = State.ESTABLISHED;
        }
    }

    /** The first capsule overtook the handshake's last message, which may have been lost. */
    void dataArrived() {
        if (awaitsHost()) {
            cm.notifyEstablished(id);
        }
    }

    /**
     * Frees everything. It never waits for the host, nor for a device that is being removed. The first reason counts.
     */
    void close(String reason) {
        if (state == State.CLOSING) {
            return;
        }
        boolean accepted = state != State.CREATED;
        state = State.CLOSING;
        queue.stop(reason, () -> cmThread.execute(() -> disconnect(accepted)));
    }

    /** The host is told only now that its writes are fenced, for it may send them again at once on another path. */
    private void disconnect(boolean accepted) {
        // First, as a disconnect on iWARP begins a close that a dead host never answers. In that state QLogic's driver
        // ignores a flush, and Chelsio's makes the destroy wait for up to a minute.
        queue.drain(accepted, () -> cmThread.execute(this::destroy));
        if (accepted) {
            cm.disconnect(id);
        }
    }

    private void destroy() {
        queue.destroy();
        cm.destroyId(id);
        onDestroyed.accept(this);
    }
}
