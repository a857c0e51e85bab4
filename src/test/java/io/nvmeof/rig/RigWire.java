package io.nvmeof.rig;

import io.nvmeof.host.Wire;
import io.nvmeof.nvme.Command;
import io.nvmeof.rdma.DataPath;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;

/** A queue of the rig: the host's end of it, and the part that the connection manager plays. */
public final class RigWire implements Wire {
    private static final int SGL_IDENTIFIER = 39;

    private final Rig rig;
    private final DataPath.QueuePair handle;
    private final MemoryQueuePair pair;

    private String closeReason;
    private boolean accepted;
    private boolean stopping;

    RigWire(Rig rig, DataPath.Device device, QueueRequest request) throws QueueRefusedException, NativeException {
        this.rig = rig;
        handle = device.createQueue(request, this::disconnect);
        pair = rig.verbs.queuePairOf(request.cmId());
    }

    void accept() {
        accepted = true;
        pair.accept();
    }

    public MemoryQueuePair pair() {
        return pair;
    }

    /** Why the queue was disconnected, or null. */
    public String closeReason() {
        return closeReason;
    }

    void disconnect(String reason) {
        if (!stopping) {
            stopping = true;
            closeReason = reason;
            rig.onCmThread(() -> handle.stop(reason, () -> rig.onCmThread(this::drain)));
        }
    }

    private void drain() {
        handle.drain(accepted, () -> rig.onCmThread(handle::destroy));
    }

    @Override
    public long memory() {
        return pair.hostMemory();
    }

    @Override
    public int key() {
        return MemoryQueuePair.HOST_KEY;
    }

    @Override
    public void send(long address, int bytes) {
        if (rig.hostsAskForInvalidation && Memory.getByte(address + SGL_IDENTIFIER) == Command.SGL_KEYED) {
            Memory.putByte(address + SGL_IDENTIFIER, (byte) Command.SGL_KEYED_INVALIDATE);
        }
        pair.deliver(address, bytes);
    }

    @Override
    public long poll() {
        return pair.nextResponse();
    }

    @Override
    public boolean idle() {
        return rig.turn() > 0;
    }

    @Override
    public boolean isConnected() {
        rig.settle();
        return !stopping && !pair.hasFailed();
    }

    @Override
    public void close() {
        disconnect("the host disconnected");
        rig.settle();
    }
}
