package io.nvmeof.rdma;

import io.nvmeof.core.Target;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.Verbs;
import io.nvmeof.transport.QueueTable;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/** The data path, as the connection manager's thread sees it. */
public final class RdmaDataPath implements DataPath {
    private final Verbs verbs;
    private final Reactors reactors;
    private final Target target;
    private final QueueTable queues;
    private final QueueSlots slots;
    private final Semaphore loans;
    private final BufferPool.Account[] adminAccounts;

    public RdmaDataPath(Verbs verbs, Reactors reactors, Target target, QueueTable queues) {
        this.verbs = verbs;
        this.reactors = reactors;
        this.target = target;
        this.queues = queues;
        slots = new QueueSlots(queues.limits().maxQueues());
        long poolBytes = reactors.all().stream()
                .mapToLong(reactor -> reactor.pool().capacityBytes())
                .sum();
        loans = new Semaphore(Math.toIntExact(poolBytes / OwnBuffers.BORROWED_BYTES));
        adminAccounts = reactors.all().stream()
                .map(reactor -> reactor.pool().openAccount())
                .toArray(BufferPool.Account[]::new);
    }

    @Override
    public Device attach(long context, String deviceName, Executor cmThread, Faults faults) throws NativeException {
        return new AttachedDevice(this, context, deviceName, cmThread, faults);
    }

    /** For the pools that iWARP queues borrow, which together are no larger than those of the reactors. */
    Semaphore loans() {
        return loans;
    }

    QueueSlots slots() {
        return slots;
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
