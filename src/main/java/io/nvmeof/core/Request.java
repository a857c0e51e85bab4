package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.catalog.ShownNamespaces;
import io.nvmeof.core.counters.Phase;
import io.nvmeof.core.limit.Pace;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Memory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One command's life, from its capsule to its response, in the order of this file. A transport makes a fixed number for
 * each queue and fills in the abstract methods. Only the queue's reactor uses it, and no step allocates or locks.
 */
public abstract class Request {
    public enum Direction {
        NONE,
        FROM_HOST,
        TO_HOST
    }

    /** In the order in which a request passes through them. It skips those that its command does not need. */
    private enum State {
        FREE,
        /** It is being checked, or waits for a buffer. */
        ARRIVED,
        /** It waits for its turn under a limit, and has no buffer yet. */
        PACED,
        /** The transport is filling the buffer. */
        FETCHING,
        /** A handler has it, or it waits for the other half of a fused pair. */
        EXECUTING,
        /** A fence or a stop keeps it out of the store. */
        HELD,
        /** The store may be using its memory, which a closed connection does not end. */
        IN_STORE,
        /** The transport is sending from the buffer, or would be if the queue were open. */
        RESPONDING
    }

    private final NvmeQueue queue;
    private final Command command = new Command();
    private final NamespaceAccess access;
    private final BufferClaim buffer = new BufferClaim(this::onBuffer);
    private final long[] phaseNanos = new long[Phase.COUNT];
    private State state = State.FREE;
    private @Nullable Handler handler;
    private @Nullable ShownNamespaces checkedUnder;
    private @Nullable FusedPair fusedPair;

    /** Made for the first command that comes under a limit. */
    private @Nullable Pace pace;

    private long capsuleData;
    private int capsuleBytes;
    private Direction direction = Direction.NONE;
    private int dataBytes;
    private boolean surplusAllowed;
    private long dataAddress;
    private long result;
    private long markNanos;

    @SuppressWarnings("this-escape") // Neither callee calls back before the first command.
    protected Request(NvmeQueue queue) {
        this.queue = queue;
        access = new NamespaceAccess(queue, queue.reactor(), this::onStored, this::retry);
        queue.register(this);
    }

    /** The length in an SGL that names the host's memory, or -1 if this transport has no SGL of the command's type. */
    protected abstract long hostDataBytes();

    /** Has {@link #dataBytes} of the host's data put at {@link #dataAddress}, and then calls {@link #onDataFetched}. */
    protected abstract void fetchData();

    /**
     * Sends the data, if there is any, and the completion, and then calls {@link #onResponseSent}.
     *
     * @param data where {@link #dataBytes} for the host are, which may be {@link Memory#ZEROS}; or 0
     */
    protected abstract void sendResponse(long data, long firstWord, long secondWord);

    /** Takes a command and the data in its capsule, which for an I/O command must stay until the response is sent. */
    public final void begin(long entry, long inCapsule, int inCapsuleBytes, long receivedNanos) {
        for (int word = 0; word < Command.WORDS; word++) {
            command.setWord(word, Memory.getLong(entry + (long) word * Long.BYTES));
        }
        capsuleData = inCapsule;
        capsuleBytes = inCapsuleBytes;
        direction = Direction.NONE;
        state = State.ARRIVED;
        dataBytes = 0;
        dataAddress = 0;
        surplusAllowed = false;
        result = 0;
        markNanos = receivedNanos;
        Arrays.fill(phaseNanos, 0);
        access.unbind();

        int status = queue.admit(this);
        if (status == Status.SUCCESS) {
            handler = queue.handlerOf(command);
            status = handler == null ? Status.INVALID_OPCODE : handler.prepare(this);
        }
        if (status != Status.SUCCESS) {
            complete(status);
        } else if (checkedUnder != null && checkedUnder.isLimited() && access.isBound()) {
            awaitTurn(checkedUnder);
        } else {
            findData();
        }
    }

    private void awaitTurn(ShownNamespaces shown) {
        if (pace == null) {
            pace = new Pace(queue.reactor(), this::findData, () -> complete(Status.INTERNAL_PATH_ERROR));
        }
        state = State.PACED;
        pace.begin(shown.hostLimit(), shown.limitOf(access.namespace()), dataBytes, markNanos);
    }

    private void findData() {
        state = State.ARRIVED;
        if (direction == Direction.NONE) {
            execute(0);
        } else if (command.sglIdentifier() == Command.SGL_IN_CAPSULE) {
            useCapsuleData(capsuleData, capsuleBytes);
        } else {
            useHostMemory();
        }
    }

    private void useCapsuleData(long data, int present) {
        long offset = command.sglAddress();
        long bytes = command.sglBytes();
        if (direction != Direction.FROM_HOST) {
            complete(Status.SGL_DESCRIPTOR_TYPE_INVALID);
        } else if (offset < 0 || offset > present) {
            complete(Status.SGL_OFFSET_INVALID);
        } else if (!fits(bytes) || bytes > present - offset) {
            complete(Status.DATA_SGL_LENGTH_INVALID);
        } else {
            if (offset != 0) {
                // Direct I/O needs it aligned.
                Memory.copy(data + offset, data, bytes);
            }
            execute(data);
        }
    }

    private void useHostMemory() {
        long bytes = hostDataBytes();
        if (bytes < 0) {
            complete(Status.SGL_DESCRIPTOR_TYPE_INVALID);
        } else if (!fits(bytes)) {
            complete(Status.DATA_SGL_LENGTH_INVALID);
        } else if (queue.connection()
                .claim(buffer, access.isBound() ? access.lane().account() : null, dataBytes)) {
            onBuffer();
        }
    }

    private boolean fits(long sglBytes) {
        return sglBytes == dataBytes || (surplusAllowed && sglBytes > dataBytes);
    }

    private void onBuffer() {
        if (queue.isClosed()) {
            return;
        }
        if (direction == Direction.TO_HOST) {
            execute(buffer.address());
        } else {
            spend(Phase.WAITING);
            state = State.FETCHING;
            dataAddress = buffer.address();
            fetchData();
        }
    }

    public final void onDataFetched() {
        spend(queue.transportPhase());
        execute(dataAddress);
    }

    private void execute(long data) {
        state = State.EXECUTING;
        dataAddress = data;
        try {
            if (!queue.mayExecute(command)) {
                complete(Status.ABORTED_QUEUE_DELETED);
            } else if (!isDataIntact()) {
                complete(Status.TRANSIENT_TRANSPORT_ERROR);
            } else if (fusedPair != null) {
                fusedPair.arrive(this);
            } else if (!access.isBound()) {
                handler().execute(this);
            } else if (handler().checkData(this)) {
                enterNamespace();
            }
        } catch (RuntimeException unexpected) {
            // A command with no namespace is in no store, so its memory can go with the queue.
            if (!access.isBound()) {
                state = State.RESPONDING;
            }
            queue.abort(unexpected, !isWithTarget());
        }
    }

    /** Much may have changed while the command waited for a buffer, for its data or behind a fence. */
    final void enterNamespace() {
        ShownNamespaces shown = controller().shown();
        int status = shown.equals(checkedUnder) ? Status.SUCCESS : shown.verdictOn(access.namespace());
        if (status == Status.SUCCESS) {
            status = access.check();
        }
        if (status != Status.SUCCESS) {
            complete(status);
        } else if (queue.target().isDraining() || !access.passFences()) {
            state = State.HELD;
            access.lane().hold(access);
        } else {
            state = State.IN_STORE;
            access.lane().enter(access);
            spend(Phase.WAITING);
            handler().execute(this);
        }
    }

    private void retry() {
        access.lane().unhold(access);
        state = State.EXECUTING;
        if (queue.mayExecute(command)) {
            enterNamespace();
        } else {
            complete(Status.ABORTED_QUEUE_DELETED);
        }
    }

    private void onStored(int errno) {
        spend(Phase.STORAGE);
        if (errno != 0) {
            complete(access.reportFailure(errno));
        } else if (handler().onStored(this)) {
            complete(Status.SUCCESS);
        }
    }

    public final void succeed(long value) {
        complete(Status.SUCCESS, value);
    }

    public final void complete(int status, long value) {
        result = value;
        complete(status);
    }

    public final void complete(int outcome) {
        int status = outcome == Status.NAMESPACE_NOT_READY ? controller().whyNotReady(access.namespace()) : outcome;
        if (fusedPair != null) {
            FusedPair pair = fusedPair;
            fusedPair = null;
            pair.onComplete(this, status);
        }
        queue.onCompleted(command, status, access, dataBytes);
        if (access.isBound()) {
            access.lane().counters().addCommand(access.kind(), status == Status.SUCCESS, dataBytes);
            if (state == State.IN_STORE) {
                access.lane().leave(access);
            }
            access.release();
            checkedUnder = null;
        }
        state = State.RESPONDING;
        if (queue.isClosed()) {
            queue.reclaimRequests();
            return;
        }
        boolean withData = direction == Direction.TO_HOST && status == Status.SUCCESS;
        if (!withData) {
            buffer.release();
        }
        sendResponse(withData ? dataAddress : 0, result, queue.secondWord(command, status));
    }

    public final void onResponseSent() {
        spend(queue.transportPhase());
        if (access.isBound()) {
            access.lane().counters().addTimes(access.kind(), phaseNanos);
        }
        buffer.release();
        state = State.FREE;
    }

    /** Books the time since the last call, or since the capsule came. */
    private void spend(Phase phase) {
        long now = queue.reactor().nowNanos();
        phaseNanos[phase.index()] += now - markNanos;
        markNanos = now;
    }

    /** While it is outstanding. A write that has been here this long may have been given up by its host. */
    final void tick(long now) {
        if (state == State.PACED) {
            tickPaced(now);
            return;
        }
        if (fusedPair != null) {
            fusedPair.abortIfLate(now);
        }
        if ((state == State.HELD || state == State.IN_STORE) && now - markNanos > Reactor.TICK_NANOS) {
            access.fence(state == State.HELD);
        }
    }

    /** The wait can be long, so it follows a change of the limits or of the path. */
    private void tickPaced(long now) {
        if (fusedPair != null) {
            fusedPair.postpone(now);
        }
        ShownNamespaces shown = controller().shown();
        int verdict = shown.verdictOn(access.namespace());
        if (verdict != Status.SUCCESS) {
            pace().cancel();
            complete(verdict);
        } else if (!pace().isUnder(shown.hostLimit(), shown.limitOf(access.namespace()))) {
            pace().cancel();
            awaitTurn(shown);
        } else if (now - markNanos > Reactor.TICK_NANOS && !hasDataToFetch()) {
            access.fence(true);
        }
    }

    /** A host that has given such a command up does not send the data, so the command needs no fence yet. */
    private boolean hasDataToFetch() {
        return direction == Direction.FROM_HOST && command.sglIdentifier() != Command.SGL_IN_CAPSULE;
    }

    /** The queue has closed. */
    final void abandon() {
        if (fusedPair != null) {
            fusedPair.abort(Status.ABORTED_QUEUE_DELETED);
        }
        if (state == State.PACED) {
            pace().cancel();
            complete(Status.ABORTED_QUEUE_DELETED);
        } else if (state == State.HELD) {
            retry();
        } else if (state == State.IN_STORE) {
            access.fence(false);
        }
    }

    /** Once the transport has let go. Returns false while the target may still use this request's memory. */
    final boolean tryReclaim() {
        if (isWithTarget()) {
            return false;
        }
        buffer.release();
        state = State.FREE;
        return true;
    }

    private boolean isWithTarget() {
        return state == State.EXECUTING || state == State.HELD || state == State.IN_STORE;
    }

    final boolean isOutstanding() {
        return state != State.FREE && state != State.RESPONDING;
    }

    /** For a handler's {@code prepare}. Returns a status. */
    public final int expect(Direction way, long bytes) {
        if (bytes > TargetLimits.MAX_TRANSFER_BYTES) {
            return Status.INVALID_FIELD;
        }
        direction = bytes == 0 ? Direction.NONE : way;
        dataBytes = (int) bytes;
        return Status.SUCCESS;
    }

    /** Lets the host describe a longer buffer than the command needs. */
    public final void allowSurplus() {
        surplusAllowed = true;
    }

    /** What the host sees now. The command is checked again only if that changes before it enters its namespace. */
    public final ShownNamespaces shown() {
        checkedUnder = controller().shown();
        return checkedUnder;
    }

    /** A copy of the host's data: an iWARP host can still write to the buffer. Off the I/O path. */
    public final Struct input() {
        return new Struct(ByteBuffer.wrap(Memory.getBytes(dataAddress, dataBytes)));
    }

    /** The data for the host, cleared of what the buffer's last user left. Off the I/O path. */
    public final Struct output() {
        Memory.zero(dataAddress, dataBytes);
        return new Struct(Memory.slice(dataAddress, dataBytes).asByteBuffer());
    }

    /** Makes the data for the host all zeros. */
    public final void sendZeros() {
        if (reachesSharedZeros()) {
            dataAddress = Memory.ZEROS;
        } else {
            Memory.zero(dataAddress, dataBytes);
        }
    }

    /** False if the transport has found that the host's data was damaged on its way. */
    protected boolean isDataIntact() {
        return true;
    }

    /** Whether the transport can send from {@link Memory#ZEROS}. */
    protected boolean reachesSharedZeros() {
        return true;
    }

    final void join(FusedPair pair) {
        fusedPair = pair;
    }

    public final FusedPair fusedPair() {
        return requireNonNull(fusedPair);
    }

    private Pace pace() {
        return requireNonNull(pace);
    }

    private Handler handler() {
        return requireNonNull(handler);
    }

    public final Command command() {
        return command;
    }

    public final long dataAddress() {
        return dataAddress;
    }

    public final int dataBytes() {
        return dataBytes;
    }

    public final NvmeQueue queue() {
        return queue;
    }

    public final Controller controller() {
        return queue.controller();
    }

    public final NamespaceAccess access() {
        return access;
    }
}
