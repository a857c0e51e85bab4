package io.nvmeof.fabric;

import static io.nvmeof.fabric.SimulatedKernel.check;

import io.nvmeof.fabric.SimulatedKernel.CmId;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.rdma.connect.AcceptParameters;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.DeviceDescription;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;

/** A data path whose reactors answer late and in any order. It fails the test at a call in the wrong order. */
final class SimulatedDataPath implements DataPath {
    static final RdmaRejectStatus MALFORMED = RdmaRejectStatus.INVALID_RECORD_FORMAT;

    /** What the reactors have yet to tell the CM thread. */
    final List<Runnable> callbacks = new ArrayList<>();

    /** If set, every attach fails with these words. */
    String attachFailure;

    /** If set, the next queue is not made because of a bug. */
    boolean throwsNext;

    private final SimulatedKernel kernel;
    private final SimulatedCm cm;

    SimulatedDataPath(SimulatedKernel kernel, SimulatedCm cm) {
        this.kernel = kernel;
        this.cm = cm;
    }

    @Override
    public Device attach(long context, String deviceName, Executor cmThread, Faults faults) throws NativeException {
        SimulatedKernel.Device device = kernel.heldDevice(context);
        check(!device.attached, "a device is attached twice");
        kernel.failIfSabotaged("ibv_reg_mr", null);
        if (attachFailure != null) {
            throw new NativeException(attachFailure, Errno.ENOMEM);
        }
        device.attached = true;
        device.shares++;
        device.faults = faults;
        return new Share(device);
    }

    enum Phase {
        LIVE,
        STOPPING,
        STOPPED,
        DRAINING,
        DRAINED,
        DESTROYED
    }

    abstract class Stoppable {
        Phase phase = Phase.LIVE;

        void beginStop(Runnable onStopped) {
            check(phase == Phase.LIVE, "something is stopped twice");
            phase = Phase.STOPPING;
            callbacks.add(() -> {
                phase = Phase.STOPPED;
                onStopped.run();
            });
        }

        void markDestroyed(Phase ready) {
            check(phase == ready, "something is destroyed twice, or while a reactor uses it");
            phase = Phase.DESTROYED;
        }
    }

    private final class Share extends Stoppable implements Device {
        private final SimulatedKernel.Device device;
        /** The drains that a dead device will never end. */
        private final List<Runnable> unflushed = new ArrayList<>();

        private int queues;

        Share(SimulatedKernel.Device device) {
            this.device = device;
        }

        @Override
        public QueuePair createQueue(QueueRequest request, CloseRequests closeRequests)
                throws QueueRefusedException, NativeException {
            kernel.meanwhile.run();
            CmId id = kernel.id(request.cmId());
            check(phase == Phase.LIVE, "a queue is made on a device that was stopped");
            check(id.device == device, "a queue is made with another device's resources");
            if (id.malformed) {
                throw new QueueRefusedException(MALFORMED, "the private data is malformed");
            }
            if (throwsNext) {
                throwsNext = false;
                id.sabotaged = true;
                throw new IllegalStateException("a simulated bug");
            }
            SimulatedCm.failIfRemoved(id);
            if (device.nic.protocol != DeviceDescription.Protocol.IWARP) {
                cm.failIfHostLeft(id);
            }
            kernel.failIfSabotaged("rdma_create_qp", id);
            queues++;
            id.queue = new Queue(this, id, request.listener(), closeRequests);
            return id.queue;
        }

        @Override
        public void stop(Runnable onStopped) {
            device.attached = false;
            beginStop(() -> {
                callbacks.addAll(unflushed);
                unflushed.clear();
                onStopped.run();
            });
        }

        @Override
        public void destroy() {
            check(queues == 0, "a device is freed before its queue pairs are destroyed");
            markDestroyed(Phase.STOPPED);
            device.shares--;
        }
    }

    final class Queue extends Stoppable implements QueuePair {
        final String listener;
        String stopReason;

        private final Share share;
        private final CmId id;
        private final long handle = kernel.allocate();
        private CloseRequests closeRequests;

        private Queue(Share share, CmId id, String listener, CloseRequests closeRequests) {
            this.share = share;
            this.id = id;
            this.listener = listener;
            this.closeRequests = closeRequests;
        }

        /** The request may reach the CM thread only after the queue is gone. */
        void askToClose() {
            CloseRequests once = closeRequests;
            if (once != null) {
                closeRequests = null;
                id.doomed = true;
                callbacks.add(() -> once.close("the keep-alive timed out"));
            }
        }

        @Override
        public AcceptParameters acceptParameters() {
            return new AcceptParameters(ByteBuffer.allocate(32), 16, 7);
        }

        @Override
        public long handle() {
            return handle;
        }

        @Override
        public void stop(String reason, Runnable onStopped) {
            check(
                    !id.accepted || id.doomed || id.device.shaken || kernel.isUnwanted.test(id),
                    "a healthy connection is closed");
            id.closing = true;
            stopReason = reason;
            beginStop(() -> {
                id.stopped = true;
                onStopped.run();
            });
        }

        @Override
        public void drain(boolean accepted, Runnable onDrained) {
            check(phase == Phase.STOPPED, "a queue is drained twice, or while a reactor posts to it");
            check(accepted == id.accepted, "a drain is misinformed of the accept");
            check(!id.disconnected, "a queue is flushed after the disconnect, when some drivers ignore that");
            phase = Phase.DRAINING;
            (id.device.works() || share.phase == Phase.STOPPED ? callbacks : share.unflushed).add(() -> {
                phase = Phase.DRAINED;
                onDrained.run();
            });
        }

        @Override
        public void destroy() {
            check(id.disconnected || !id.accepted, "a host is not told that its queue has gone");
            markDestroyed(Phase.DRAINED);
            share.queues--;
            id.queue = null;
            id.device.asyncEvents.removeIf(event -> event.queuePair() == handle);
            kernel.free(handle);
        }
    }
}
