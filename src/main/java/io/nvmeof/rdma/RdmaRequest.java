package io.nvmeof.rdma;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.NvmeQueue;
import io.nvmeof.core.Phase;
import io.nvmeof.core.Request;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Completion;
import io.nvmeof.nvme.Status;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.WorkRequests;
import org.jspecify.annotations.Nullable;

/** One command's way over RDMA: its SGL, its buffer, the READ or WRITE of its data, and its response. */
final class RdmaRequest extends Request {
    /** In the order in which a request passes through them. It skips those that its command does not need. */
    private enum State {
        FREE,
        AWAITING_BUFFER,
        /** The adapter is filling the buffer. */
        READING_FROM_HOST,
        /** The target has it, and perhaps storage. It is the one state that a destroyed queue pair does not end. */
        EXECUTING,
        /** The adapter is sending from the buffer, or would be if the queue were open. */
        RESPONDING
    }

    private final RdmaQueue queue;
    private final NvmeQueue nvme;
    private final QueueResources resources;
    private final long queueTag;
    private final int index;
    private final long dataWork;
    private final long responseWork;
    private final long response;
    private final BufferClaim buffer;

    private State state = State.FREE;
    private @Nullable Capsule capsule;
    private boolean invalidate;

    RdmaRequest(RdmaQueue queue, NvmeQueue nvme, QueueResources resources, long queueTag, int index) {
        super(nvme);
        this.queue = queue;
        this.nvme = nvme;
        this.resources = resources;
        this.queueTag = queueTag;
        this.index = index;
        buffer = new BufferClaim(resources.holder(), this::onBuffer);
        dataWork = resources.memory().dataWork(index);
        responseWork = resources.memory().responseWork(index);
        response = resources.memory().response(index);
        WorkRequests.initSend(dataWork);
        WorkRequests.initSend(responseWork);
        WorkRequests.setLocal(responseWork, response, Completion.BYTES, resources.memoryKey());
    }

    void begin(Capsule arrived) {
        capsule = arrived;
        invalidate = false;
        arrived.copyCommandTo(command());
        if (!prepare(arrived.receivedNanos())) {
            return;
        }
        if (direction() == Direction.NONE) {
            run(0);
            return;
        }
        switch (command().sglIdentifier()) {
            case Command.SGL_IN_CAPSULE -> useCapsuleData(arrived);
            case Command.SGL_KEYED, Command.SGL_KEYED_INVALIDATE -> useHostMemory();
            default -> complete(Status.SGL_DESCRIPTOR_TYPE_INVALID);
        }
    }

    private void useCapsuleData(Capsule arrived) {
        long offset = command().sglAddress();
        long bytes = command().sglInCapsuleBytes();
        if (direction() != Direction.FROM_HOST) {
            complete(Status.SGL_DESCRIPTOR_TYPE_INVALID);
        } else if (offset < 0 || offset > arrived.dataBytes()) {
            complete(Status.SGL_OFFSET_INVALID);
        } else if (!fits(bytes) || bytes > arrived.dataBytes() - offset) {
            complete(Status.DATA_SGL_LENGTH_INVALID);
        } else {
            if (offset != 0) {
                // Direct I/O needs it aligned.
                Memory.copy(arrived.data() + offset, arrived.data(), bytes);
            }
            run(arrived.data());
        }
    }

    private void useHostMemory() {
        if (!fits(command().sglKeyedBytes())) {
            complete(Status.DATA_SGL_LENGTH_INVALID);
            return;
        }
        invalidate = command().sglIdentifier() == Command.SGL_KEYED_INVALIDATE && resources.sendsWithInvalidate();

        state = State.AWAITING_BUFFER;
        if (buffer.acquire(resources.account(this), dataBytes())) {
            onBuffer();
        }
    }

    private void onBuffer() {
        if (!queue.isOpen()) {
            return;
        }
        WorkRequests.setLocal(dataWork, buffer.address(), dataBytes(), resources.bufferKey());
        if (direction() == Direction.TO_HOST) {
            run(buffer.address());
            return;
        }
        spend(Phase.WAITING);
        state = State.READING_FROM_HOST;
        WorkRequests.setRead(
                dataWork,
                WorkId.of(queueTag, WorkId.READ, index),
                command().sglAddress(),
                command().sglKey());
        queue.sendRead(dataWork, dataBytes());
    }

    void onHostDataRead() {
        spend(Phase.TRANSPORT);
        run(buffer.address());
    }

    private void run(long data) {
        state = State.EXECUTING;
        try {
            execute(data);
        } catch (RuntimeException unexpected) {
            // A command with no namespace is in no store, so its memory can go with the queue.
            if (namespaceAccount() == null) {
                state = State.RESPONDING;
            }
            queue.abort(unexpected, state != State.EXECUTING);
        }
    }

    @Override
    protected void supplyZeros() {
        if (resources.ownPool() != null || dataBytes() > Memory.ZEROS_BYTES) {
            super.supplyZeros();
        } else {
            WorkRequests.setLocal(dataWork, Memory.ZEROS, dataBytes(), resources.zerosKey());
        }
    }

    @Override
    protected void respond() {
        state = State.RESPONDING;
        if (!queue.isOpen()) {
            queue.reclaimIdleRequests();
            return;
        }
        boolean iwarp = resources.device().iwarp();
        if (direction() == Direction.TO_HOST && status() == Status.SUCCESS) {
            // Soft iWARP lets TCP read an unsignalled WRITE's buffer after the work behind it has completed.
            WorkRequests.setWrite(
                    dataWork,
                    WorkId.of(queueTag, WorkId.WRITE, index),
                    command().sglAddress(),
                    command().sglKey(),
                    iwarp);
            queue.sendData(dataWork);
        } else {
            buffer.release();
        }
        Memory.putLong(response, result());
        Memory.putLong(
                response + Long.BYTES,
                Completion.secondWord(nvme.head(), nvme.id(), command().id(), status()));
        long id = WorkId.of(queueTag, WorkId.RESPONSE, index);
        boolean inline = resources.queuePair().maxInlineBytes() >= Completion.BYTES;
        if (invalidate) {
            // Soft iWARP cannot send this kind inline.
            WorkRequests.setSendWithInvalidate(responseWork, id, command().sglKey(), inline && !iwarp);
        } else {
            WorkRequests.setSend(responseWork, id, inline);
        }
        queue.sendResponse(this, requireNonNull(capsule), responseWork);
    }

    void onResponseSent() {
        spend(Phase.TRANSPORT);
        finish();
        buffer.release();
        state = State.FREE;
    }

    /** Once the queue pair is destroyed. Returns false while storage may still use this request's memory. */
    boolean tryReclaim() {
        if (state == State.EXECUTING) {
            return false;
        }
        buffer.release();
        state = State.FREE;
        return true;
    }
}
