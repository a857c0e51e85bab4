package io.nvmeof.host;

import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Registers;
import java.util.ArrayList;
import java.util.List;

/** A test host's association with a subsystem: an enabled admin queue, and I/O queues on demand. */
public final class HostController implements AutoCloseable {
    /** Opens a queue pair. */
    @FunctionalInterface
    public interface Dialer {
        Wire dial(int queueId, int entries);
    }

    private final Dialer dialer;
    private final HostIdentity host;
    private final String subsystemNqn;
    private final HostQueue admin;
    private final int id;
    private final List<HostQueue> ioQueues = new ArrayList<>();

    public HostController(Dialer dialer, HostIdentity host, String subsystemNqn) {
        this.dialer = dialer;
        this.host = host;
        this.subsystemNqn = subsystemNqn;
        admin = new HostQueue(dialer.dial(0, HostQueue.ENTRIES));
        id = (int) admin.ok(Cmd.connect(host, subsystemNqn, ConnectData.ANY_CONTROLLER, 0, HostQueue.ENTRIES))
                .result();
        admin.ok(Cmd.configure(Registers.CC_ENABLE));
    }

    public int id() {
        return id;
    }

    public HostQueue admin() {
        return admin;
    }

    /** The first I/O queue. */
    public HostQueue io() {
        return ioQueues.isEmpty() ? addIoQueue() : ioQueues.getFirst();
    }

    public HostQueue addIoQueue() {
        return addIoQueue(HostQueue.ENTRIES);
    }

    public HostQueue addIoQueue(int entries) {
        int queueId = ioQueues.size() + 1;
        var queue = new HostQueue(dialer.dial(queueId, entries));
        ioQueues.add(queue);
        queue.ok(Cmd.connect(host, subsystemNqn, id, queueId, entries).inCapsule());
        return queue;
    }

    @Override
    public void close() {
        ioQueues.forEach(HostQueue::close);
        admin.close();
    }
}
