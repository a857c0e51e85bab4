package io.nvmeof.rdma;

import io.nvmeof.core.Target;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Verbs;
import io.nvmeof.transport.QueueLimits;

/** The data path, as the connection manager's thread sees it. */
public final class RdmaDataPath implements DataPath {
    private final Verbs verbs;
    private final Reactors reactors;
    private final Target target;
    private final QueueTable queues;
    private final BufferPool.Account[] adminAccounts;

    public RdmaDataPath(Verbs verbs, Reactors reactors, Target target, QueueLimits limits) {
        this.verbs = verbs;
        this.reactors = reactors;
        this.target = target;
        queues = new QueueTable(limits, reactors.all().size());
        adminAccounts = reactors.all().stream()
                .map(reactor -> reactor.pool().openAccount())
                .toArray(BufferPool.Account[]::new);
    }

    @Override
    public Device attach(long context, String deviceName, Faults faults) throws NativeException {
        return new AttachedDevice(this, context, deviceName, faults);
    }

    /** Any thread. How many queue pairs exist. */
    public int queueCount() {
        return queues.queuePairs();
    }

    Verbs verbs() {
        return verbs;
    }

    Reactors reactors() {
        return reactors;
    }

    Target target() {
        return target;
    }

    QueueTable queues() {
        return queues;
    }

    /** The share of a reactor's pool for all commands that name no namespace. */
    BufferPool.Account adminAccount(Reactor reactor) {
        return adminAccounts[reactor.index()];
    }
}
