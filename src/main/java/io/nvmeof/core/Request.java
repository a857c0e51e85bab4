package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Memory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One command, from its capsule to its response. A transport makes a fixed number for each queue, and takes each through
 * {@link #prepare}, the transfer of its data, {@link #execute}, {@link #respond} and {@link #finish}, all on the queue's
 * reactor.
 */
public abstract class Request {
    public enum Direction {
        NONE,
        FROM_HOST,
        TO_HOST
    }

    private final NvmeQueue queue;
    private final Command command = new Command();
    private final NamespaceAccess access;

    private @Nullable Handler handler;
    private @Nullable FusedPair fusedPair;
    private Direction direction = Direction.NONE;
    private int dataBytes;
    private boolean surplusAllowed;
    private long dataAddress;
    private boolean outstanding;
    private int status;
    private long result;

    private long markNanos;
    private final long[] phaseNanos = new long[Phase.COUNT];

    @SuppressWarnings("this-escape") // Neither callee calls back before the first command.
    protected Request(NvmeQueue queue) {
        this.queue = queue;
        access = new NamespaceAccess(this, queue.reactor());
        queue.register(this);
    }

    /** The command is complete: send its data, if it succeeded and has some for the host, and then its response. */
    protected abstract void respond();

    public final Command command() {
        return command;
    }

    /** Checks the loaded command. Returns false if it failed, and has been completed. */
    public final boolean prepare(long receivedNanos) {
        outstanding = true;
        direction = Direction.NONE;
        dataBytes = 0;
        surplusAllowed = false;
        result = 0;
        markNanos = receivedNanos;
        Arrays.fill(phaseNanos, 0);
        access.reset();
        int verdict = queue.admit(this);
        if (verdict != Status.SUCCESS) {
            complete(verdict);
        }
        return verdict == Status.SUCCESS;
    }

    final int prepareWith(Handler chosen) {
        handler = chosen;
        return chosen.prepare(this);
    }

    /** For a handler's {@code prepare}. Returns a status. */
    final int expect(Direction way, long bytes) {
        if (bytes > TargetLimits.MAX_TRANSFER_BYTES) {
            return Status.INVALID_FIELD;
        }
        direction = bytes == 0 ? Direction.NONE : way;
        dataBytes = (int) bytes;
        return Status.SUCCESS;
    }

    /** Lets the host describe a longer buffer than the command needs. */
    final void allowSurplus() {
        surplusAllowed = true;
    }

    public final Direction direction() {
        return direction;
    }

    public final int dataBytes() {
        return dataBytes;
    }

    public final boolean fits(long sglBytes) {
        return sglBytes == dataBytes || (surplusAllowed && sglBytes > dataBytes);
    }

    /** The share of the reactor's pool that the command's namespace has, or null if it names none. */
    public final BufferPool.@Nullable Account namespaceAccount() {
        return access.isBound() ? access.lane().account() : null;
    }

    /** For a command that names a namespace. */
    public final boolean hostSeesSeveralNamespaces() {
        return controller().namespaces().members().size() > 1;
    }

    /** @param address the command's buffer, which holds the host's data if it has sent some */
    public final void execute(long address) {
        dataAddress = address;
        if (!queue.mayExecute(command)) {
            complete(Status.ABORTED_QUEUE_DELETED);
        } else if (fusedPair != null) {
            fusedPair.arrive(this);
        } else {
            requireNonNull(handler).execute(this);
        }
    }

    final NvmeQueue queue() {
        return queue;
    }

    final Controller controller() {
        return queue.controller();
    }

    final NamespaceAccess access() {
        return access;
    }

    final void join(FusedPair pair) {
        fusedPair = pair;
    }

    final FusedPair fusedPair() {
        return requireNonNull(fusedPair);
    }

    final long dataAddress() {
        return dataAddress;
    }

    /** A copy of the host's data: an iWARP host can still write to the buffer. Off the I/O path. */
    final Struct input() {
        return new Struct(ByteBuffer.wrap(Memory.getBytes(dataAddress, dataBytes)));
    }

    /** The data for the host, cleared of what the buffer's last user left. Off the I/O path. */
    final Struct output() {
        Memory.zero(dataAddress, dataBytes);
        return new Struct(Memory.slice(dataAddress, dataBytes).asByteBuffer());
    }

    /** Makes the data for the host all zeros. A transport may have a way that leaves the buffer alone. */
    protected void supplyZeros() {
        Memory.zero(dataAddress, dataBytes);
    }

    final void succeed(long value) {
        complete(Status.SUCCESS, value);
    }

    final void complete(int outcome, long value) {
        result = value;
        complete(outcome);
    }

    public final void complete(int outcome) {
        if (fusedPair != null) {
            FusedPair pair = fusedPair;
            fusedPair = null;
            pair.onComplete(this, outcome);
        }
        status = outcome;
        if (outcome != Status.SUCCESS) {
            queue.onFailed(command, outcome, access.isBound() ? access.firstBlock() : 0);
        } else if (access.isBound()) {
            queue.traffic().countSuccess(access.kind(), dataBytes);
        }
        outstanding = false;
        queue.onCompleted();
        access.leave(outcome);
        respond();
    }

    public final int status() {
        return status;
    }

    public final long result() {
        return result;
    }

    /** Books the time since the last call, or since the capsule came. */
    public final void spend(Phase phase) {
        long now = queue.reactor().nowNanos();
        phaseNanos[phase.index()] += now - markNanos;
        markNanos = now;
    }

    /** The response has gone. */
    public final void finish() {
        if (access.isBound()) {
            access.lane().counters().addTimes(access.kind(), phaseNanos);
        }
    }

    final boolean isOutstanding() {
        return outstanding;
    }

    final void tick(long now) {
        if (fusedPair != null) {
            fusedPair.abortIfLate(now);
        }
        if (now - markNanos > Reactor.TICK_NANOS) {
            access.fence();
        }
    }

    final void abandon() {
        if (fusedPair != null) {
            fusedPair.abort(Status.ABORTED_QUEUE_DELETED);
        }
        access.abandon();
    }
}
