package io.nvmeof.rdma;

import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.Verbs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** What the queues on one device share. It lives on the connection manager's thread. */
final class AttachedDevice implements DataPath.Device {
    private final RdmaDataPath dataPath;
    private final long context;
    private final String name;
    private final Executor cmThread;
    private final Verbs.DeviceLimits limits;
    private final List<CompletionPoller> pollers = new ArrayList<>();
    private final Cleanup cleanup = new Cleanup();

    /** Not on iWARP, where each queue has a protection domain and buffers of its own. */
    private long sharedDomain;

    private int zerosKey;

    private final int[] poolKeys;

    AttachedDevice(RdmaDataPath dataPath, long context, String name, Executor cmThread, DataPath.Faults faults)
            throws NativeException {
        this.dataPath = dataPath;
        this.context = context;
        this.name = name;
        this.cmThread = cmThread;
        List<Reactor> reactors = dataPath.reactors().all();
        limits = dataPath.verbs().queryDevice(context);
        poolKeys = new int[reactors.size()];
        try {
            if (!limits.iwarp()) {
                sharedDomain = allocateDomain(cleanup);
                zerosKey = register(cleanup, sharedDomain, Memory.ZEROS, Memory.ZEROS_BYTES, Verbs.Writers.NOBODY);
                for (Reactor reactor : reactors) {
                    BufferPool pool = reactor.pool();
                    poolKeys[reactor.index()] = register(
                            cleanup, sharedDomain, pool.address(), pool.capacityBytes(), Verbs.Writers.ADAPTER);
                }
            }
            for (Reactor reactor : reactors) {
                var poller = new CompletionPoller(dataPath, reactor, context, limits, faults);
                cleanup.add(poller::destroy);
                poller.addCompletionQueue();
                pollers.add(poller);
            }
        } catch (NativeException | RuntimeException failure) {
            cleanup.run();
            throw failure;
        }
        reactors.forEach(reactor -> reactor.execute(pollers.get(reactor.index())::start));
    }

    long allocateDomain(Cleanup owner) throws NativeException {
        long domain = dataPath.verbs().allocateProtectionDomain(context);
        owner.add(() -> dataPath.verbs().freeProtectionDomain(domain));
        return domain;
    }

    /** Returns the local key. */
    int register(Cleanup owner, long domain, long address, long bytes, Verbs.Writers writers) throws NativeException {
        Verbs.MemoryRegion region = dataPath.verbs().register(domain, address, bytes, writers);
        owner.add(() -> dataPath.verbs().deregister(region));
        return region.localKey();
    }

    @Override
    public DataPath.QueuePair createQueue(QueueRequest request, DataPath.CloseRequests closeRequests)
            throws QueueRefusedException, NativeException {
        return new QueueHandle(this, request, QueueShape.negotiate(request, limits), closeRequests);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // No step can fail.
    public void stop(Runnable onStopped) {
        Reactors reactors = dataPath.reactors();
        // Only once all have stopped: a poll of Chelsio's provider goes through every queue pair of the device.
        reactors.onEach(reactor -> poller(reactor).stop())
                .thenCompose(
                        _ -> reactors.onEach(reactor -> poller(reactor).drains().endAll()))
                .thenRun(onStopped);
    }

    @Override
    public void destroy() {
        cleanup.run();
    }

    RdmaDataPath transport() {
        return dataPath;
    }

    Executor cmThread() {
        return cmThread;
    }

    String name() {
        return name;
    }

    Verbs.DeviceLimits limits() {
        return limits;
    }

    boolean sendsWithInvalidate() {
        return limits.memoryExtensions() && Vendor.of(limits).sendsWithInvalidate();
    }

    long sharedDomain() {
        return sharedDomain;
    }

    int zerosKey() {
        return zerosKey;
    }

    int poolKey(Reactor reactor) {
        return poolKeys[reactor.index()];
    }

    CompletionPoller poller(Reactor reactor) {
        return pollers.get(reactor.index());
    }
}
