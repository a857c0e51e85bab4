package io.nvmeof.rdma;

import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.RdmaPrivateData;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Verbs;
import io.nvmeof.target.Route;

/**
 * A queue as the connection manager's thread holds it: makes its native parts and frees them. They go in two steps. What
 * the adapter holds goes at once, on this thread, whatever the disks are doing. The memory goes on the reactor, once
 * storage has handed all of it back.
 */
final class QueueHandle implements Transport.QueuePair {
    private static final int INFINITE_RNR_RETRIES = 7;
    private static final int[] OWN_ADMIN_BUFFERS = {4, 1, 1, 1};
    private static final int[] OWN_IO_BUFFERS = {32, 8, 4, 2};

    private final Cleanup adapterCleanup = new Cleanup();
    private final Cleanup memoryCleanup = new Cleanup();
    private final QueueShape shape;
    private final Reactor reactor;
    private final QueueResources resources;
    private final RdmaQueue queue;
    private final CompletionPoller.Reservation room;

    QueueHandle(AttachedDevice device, QueueRequest request, QueueShape shape, Transport.CloseRequests closeRequests)
            throws QueueRefusedException, NativeException {
        this.shape = shape;
        RdmaTransport transport = device.transport();
        QueueTable.Place place = transport
                .queues()
                .admit(
                        request.remote().getAddress(),
                        shape.queueId() != 0,
                        device.limits().iwarp());
        adapterCleanup.add(place::vacate);
        memoryCleanup.add(place::release);
        reactor = transport.reactors().all().get(place.reactor());
        try {
            room = device.poller(reactor).reserve(shape.completions());
            memoryCleanup.add(room::release);
            resources = create(device, place, request.cmId(), room.completionQueue());
            var route = new Route(request.listener(), device.name(), request.local(), request.remote());
            queue = new RdmaQueue(transport, reactor, place, route, shape, resources, closeRequests);
            queue.postAllReceives();
        } catch (NativeException | RuntimeException failure) {
            adapterCleanup.run();
            memoryCleanup.run();
            throw failure;
        }
        place.publish(queue);
        reactor.execute(queue::start);
    }

    private QueueResources create(AttachedDevice device, QueueTable.Place place, long cmId, long completionQueue)
            throws NativeException {
        Verbs verbs = device.transport().verbs();
        boolean iwarp = device.limits().iwarp();
        long domain;
        int bufferKey;
        OwnAccounts ownPool = null;
        BufferHolder holder;
        if (iwarp) {
            // Here the sink of an RDMA READ must allow remote writes, and the host learns its key. So the host gets a
            // domain and buffers that hold nobody else's data.
            var pool = new BufferPool(reactor::defer, shape.queueId() == 0 ? OWN_ADMIN_BUFFERS : OWN_IO_BUFFERS);
            memoryCleanup.add(pool::unmap);
            domain = device.allocateDomain(adapterCleanup);
            bufferKey = device.register(
                    adapterCleanup, domain, pool.address(), pool.capacityBytes(), Verbs.Writers.ADAPTER_AND_PEER);
            ownPool = new OwnAccounts(pool);
            holder = new BufferHolder();
        } else {
            domain = device.sharedDomain();
            bufferKey = device.poolKey(reactor);

            holder = place.bufferHolder();
        }
        var memory = new QueueMemory(shape);
        memoryCleanup.add(memory::unmap);
        int memoryKey = device.register(
                adapterCleanup, domain, memory.address(), memory.registeredBytes(), Verbs.Writers.ADAPTER);
        Verbs.CreatedQueuePair queuePair = verbs.createQueuePair(
                cmId, domain, completionQueue, shape.sendDepth(), shape.entries(), Completion.BYTES);
        adapterCleanup.add(() -> verbs.destroyQueuePair(cmId));
        return new QueueResources(
                queuePair,
                device.limits(),
                memory,
                memoryKey,
                bufferKey,
                device.zerosKey(),
                device.transport().adminAccount(reactor),
                holder,
                ownPool);
    }

    @Override
    public AcceptParameters acceptParameters() {
        return new AcceptParameters(
                RdmaPrivateData.acceptance(shape.entries()), shape.outstandingReads(), INFINITE_RNR_RETRIES);
    }

    @Override
    public long handle() {
        return resources.queuePair().handle();
    }

    @Override
    public void stop(String reason, Runnable onStopped) {
        reactor.execute(() -> {
            try {
                queue.stop(reason);
            } finally {
                onStopped.run();
            }
        });
    }

    @Override
    public void destroy() {
        adapterCleanup.run();
        reactor.execute(() -> {
            room.drainAndRelease();
            queue.reclaim(memoryCleanup::run);
        });
    }
}
