package io.nvmeof.rdma;

import io.nvmeof.core.catalog.Route;
import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rdma.connect.AcceptParameters;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.rdma.connect.RdmaPrivateData;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Placement;
import io.nvmeof.sys.rdma.Verbs;
import io.nvmeof.transport.QueueTable;

/**
 * A queue as the connection manager's thread holds it: makes its native parts and frees them. They go in two steps. What
 * the adapter holds goes on this thread once it is drained, whatever the disks are doing. The memory goes on the reactor
 * after that, once storage has handed all of it back. A completion frees nothing: some providers make them up in
 * software while the adapter is still at work, so only the destroy ends its hold on a buffer.
 */
final class QueueHandle implements DataPath.QueuePair {
    private static final System.Logger LOG = System.getLogger(QueueHandle.class.getName());
    private static final int INFINITE_RNR_RETRIES = 7;

    private final Cleanup adapterCleanup = new Cleanup();
    private final Cleanup memoryCleanup = new Cleanup();
    private final AttachedDevice device;
    private final QueueShape shape;
    private final Reactor reactor;
    private final QueueResources resources;
    private final RdmaQueue queue;
    private final CompletionPoller.Reservation room;

    private volatile boolean overdue;

    QueueHandle(AttachedDevice device, QueueRequest request, QueueShape shape, DataPath.CloseRequests closeRequests)
            throws QueueRefusedException, NativeException {
        this.device = device;
        this.shape = shape;
        RdmaDataPath dataPath = device.transport();
        QueueTable.Place place;
        try {
            place = dataPath.queues()
                    .admit(
                            TransportType.RDMA,
                            request.remote().getAddress(),
                            shape.queueId() != 0,
                            device.limits().iwarp());
        } catch (QueueTable.LimitReachedException full) {
            throw new QueueRefusedException(RdmaRejectStatus.NO_RESOURCES, String.valueOf(full.getMessage()));
        }
        long tag = dataPath.slots().take();
        adapterCleanup.add(place::vacate);
        adapterCleanup.add(() -> dataPath.slots().free(tag));
        memoryCleanup.add(place::release);
        reactor = dataPath.reactors().all().get(place.reactor());
        try {
            room = device.poller(reactor).reserve(shape.completions());
            memoryCleanup.add(room::release);
            resources = create(place, request.cmId(), room.completionQueue());
            var route =
                    new Route(request.listener(), TransportType.RDMA, device.name(), request.local(), request.remote());
            queue = new RdmaQueue(dataPath, reactor, place, tag, route, shape, resources, closeRequests);
            queue.postAllReceives();
        } catch (NativeException | RuntimeException failure) {
            adapterCleanup.run();
            memoryCleanup.run();
            throw failure;
        }
        dataPath.slots().publish(queue);
        reactor.execute(queue::start);
    }

    private QueueResources create(QueueTable.Place place, long cmId, long completionQueue) throws NativeException {
        Verbs verbs = device.transport().verbs();
        long domain;
        QueueBuffers buffers;
        if (device.limits().iwarp()) {
            var own = new OwnBuffers(device, reactor, shape.queueId() != 0, adapterCleanup, memoryCleanup);
            domain = own.domain();
            buffers = own;
        } else {
            domain = device.sharedDomain();
            buffers = new QueueBuffers.Shared(place.bufferHolder(""), device.poolKey(reactor), device.zerosKey());
        }
        var memory = new QueueMemory(shape);
        memoryCleanup.add(memory::unmap);
        Placement.prefer(reactor.node(), memory.address(), memory.registeredBytes());
        int memoryKey = device.register(
                adapterCleanup, domain, memory.address(), memory.registeredBytes(), Verbs.Writers.ADAPTER);
        Verbs.CreatedQueuePair queuePair = createQueuePair(cmId, domain, completionQueue);
        adapterCleanup.add(() -> verbs.destroyQueuePair(cmId));
        return new QueueResources(
                queuePair,
                device.poller(reactor),
                device.limits(),
                device.sendsWithInvalidate(),
                memory,
                memoryKey,
                buffers,
                device.transport().adminAccount(reactor));
    }

    private Verbs.CreatedQueuePair createQueuePair(long cmId, long domain, long completionQueue)
            throws NativeException {
        Verbs verbs = device.transport().verbs();
        try {
            return verbs.createQueuePair(cmId, domain, completionQueue, size(Completion.BYTES));
        } catch (NativeException refusal) {
            if (refusal.errno() != Errno.EINVAL) {
                throw refusal;
            }
            // No query tells how much a device can send inline.
            return verbs.createQueuePair(cmId, domain, completionQueue, size(0));
        }
    }

    private Verbs.QueuePairSize size(int inlineBytes) {
        return new Verbs.QueuePairSize(shape.sendDepth(), shape.entries(), shape.receiveElements(), inlineBytes);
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
    public void drain(boolean accepted, Runnable onDrained) {
        device.transport().verbs().flush(handle());
        reactor.execute(() -> device.poller(reactor).drains().begin(queue.posted(), accepted, outcome -> {
            overdue = outcome == Drains.Outcome.OVERDUE;
            onDrained.run();
        }));
    }

    @Override
    public void destroy() {
        if (overdue) {
            LOG.log(
                    System.Logger.Level.WARNING,
                    "RDMA device {0} did not flush a closed connection within {1} s, so it is destroyed as it is",
                    device.name(),
                    Drains.DEADLINE.toSeconds());
        }
        adapterCleanup.run();
        reactor.execute(() -> {
            room.clearAndRelease();
            queue.reclaim(memoryCleanup::run);
        });
    }
}
