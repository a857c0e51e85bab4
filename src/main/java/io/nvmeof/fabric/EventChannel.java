package io.nvmeof.fabric;

import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.net.Waiter;
import io.nvmeof.sys.rdma.CmEvent;
import io.nvmeof.sys.rdma.ConnectionManager;
import java.util.function.Consumer;

/** The connection manager's event channel. It opens on first use, because it cannot while there is no device. */
final class EventChannel {
    /** So that a flood of requests cannot keep the thread from its mailbox and its timers. */
    private static final int EVENTS_PER_TURN = 32;

    private static final int CLOSED = -1;

    private final ConnectionManager cm;
    private final Waiter waiter;
    private final Consumer<CmEvent> handler;
    private int fd = CLOSED;

    EventChannel(ConnectionManager cm, Waiter waiter, Consumer<CmEvent> handler) {
        this.cm = cm;
        this.waiter = waiter;
        this.handler = handler;
    }

    void ensureOpen() throws NativeException {
        if (fd == CLOSED) {
            fd = cm.openChannel();
            waiter.watch(fd, this::read);
        }
    }

    /** Each event is handled before the next is read, so none can name an id that was destroyed in between. */
    private void read() {
        for (int i = 0; i < EVENTS_PER_TURN; i++) {
            CmEvent event;
            try {
                event = cm.nextEvent();
            } catch (NativeException e) {
                throw new IllegalStateException("the connection manager's event channel is broken", e);
            }
            if (event == null) {
                return;
            }
            handler.accept(event);
        }
    }

    void close() {
        if (fd != CLOSED) {
            waiter.unwatch(fd);
            cm.closeChannel();
            fd = CLOSED;
        }
    }
}
