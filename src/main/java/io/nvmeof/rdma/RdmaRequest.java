package io.nvmeof.rdma;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.NvmeQueue;
import io.nvmeof.core.Request;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.rdma.WorkRequests;
import org.jspecify.annotations.Nullable;

/** The work requests of one command: the READ or WRITE of its data, and its response. */
final class RdmaRequest extends Request {
    private final RdmaQueue queue;
    private final QueueResources resources;
    private final long queueTag;
    private final int index;
    private final long dataWork;
    private final long responseWork;
    private final long response;
    private @Nullable Capsule capsule;

    RdmaRequest(RdmaQueue queue, NvmeQueue nvme, QueueResources resources, long queueTag, int index) {
        super(nvme);
        this.queue = queue;
        this.resources = resources;
        this.queueTag = queueTag;
        this.index = index;
        dataWork = resources.memory().dataWork(index);
        responseWork = resources.memory().responseWork(index);
        response = resources.memory().response(index);
        WorkRequests.initSend(dataWork);
        WorkRequests.initSend(responseWork);
        WorkRequests.setLocal(responseWork, response, Completion.BYTES, resources.memoryKey());
    }

    void begin(Capsule arrived) {
        capsule = arrived;
        begin(arrived.command(), arrived.data(), arrived.dataBytes(), arrived.receivedNanos());
    }

    @Override
    protected long hostDataBytes() {
        int type = command().sglIdentifier();
        return type == Command.SGL_KEYED || type == Command.SGL_KEYED_INVALIDATE
                ? command().sglKeyedBytes()
                : -1;
    }

    @Override
    protected void fetchData() {
        WorkRequests.setLocal(
                dataWork, dataAddress(), dataBytes(), resources.buffers().keyOf(dataAddress()));
        WorkRequests.setRead(
                dataWork,
                WorkId.of(queueTag, WorkId.READ, index),
                command().sglAddress(),
                command().sglKey());
        queue.sendRead(dataWork, dataBytes());
    }

    @Override
    protected boolean reachesSharedZeros() {
        return resources.buffers().includesZeros();
    }

    @Override
    protected void sendResponse(long data, long firstWord, long secondWord) {
        boolean iwarp = resources.device().iwarp();
        if (data != 0) {
            WorkRequests.setLocal(
                    dataWork, data, dataBytes(), resources.buffers().keyOf(data));
            // Soft iWARP lets TCP read an unsignalled WRITE's buffer after the work behind it has completed.
            WorkRequests.setWrite(
                    dataWork,
                    WorkId.of(queueTag, WorkId.WRITE, index),
                    command().sglAddress(),
                    command().sglKey(),
                    iwarp);
            queue.sendData(dataWork);
        }
        Memory.putLong(response, firstWord);
        Memory.putLong(response + Long.BYTES, secondWord);
        long id = WorkId.of(queueTag, WorkId.RESPONSE, index);
        boolean inline = resources.queuePair().maxInlineBytes() >= Completion.BYTES;
        if (invalidatesKey()) {
            // Soft iWARP cannot send this kind inline.
            WorkRequests.setSendWithInvalidate(responseWork, id, command().sglKey(), inline && !iwarp);
        } else {
            WorkRequests.setSend(responseWork, id, inline);
        }
        queue.sendResponse(this, requireNonNull(capsule), responseWork);
    }

    /** The key of an SGL that was refused is left alone: it may be no key at all. */
    private boolean invalidatesKey() {
        return dataAddress() != 0
                && command().sglIdentifier() == Command.SGL_KEYED_INVALIDATE
                && resources.sendsWithInvalidate();
    }
}
