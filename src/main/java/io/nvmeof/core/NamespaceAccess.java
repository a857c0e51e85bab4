package io.nvmeof.core;

import static java.util.Objects.requireNonNull;

import io.nvmeof.nvme.Status;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.sys.Errno;
import org.jspecify.annotations.Nullable;

/** A request's use of a namespace: the blocks that it touches, its way into the store, and its way out. */
final class NamespaceAccess extends NamespaceLane.Visit {
    private enum State {
        OUTSIDE,
        HELD,
        IN_FLIGHT
    }

    private final Request request;
    private final StorageRequest storage;

    /** Made at its first use, as few hosts ever compare. */
    private @Nullable Scratch scratch;

    private State state = State.OUTSIDE;
    private @Nullable Exposure checkedUnder;
    private boolean preempted;
    private @Nullable NamespaceLane lane;
    private @Nullable NvmHandler handler;
    private @Nullable BlockStore store;
    private WriteFences.@Nullable Fence fence;
    private long firstBlock;
    private long blockCount;

    /** For a handler that goes to the store more than once. */
    int step;

    NamespaceAccess(Request request, Reactor reactor) {
        this.request = request;
        storage = new StorageRequest(reactor, this::onStorageDone);
    }

    void reset() {
        lane = null;
    }

    void bind(NamespaceLane to, NvmHandler by, Exposure under) {
        checkedUnder = under;
        preempted = false;
        lane = to;
        handler = by;
        firstBlock = 0;
        blockCount = 0;
        step = 0;
    }

    /** Returns a status. */
    int setBlocks(long first, long count) {
        firstBlock = first;
        blockCount = count;
        return namespace().contains(first, count) ? Status.SUCCESS : Status.LBA_OUT_OF_RANGE;
    }

    boolean isBound() {
        return lane != null;
    }

    NamespaceLane lane() {
        return requireNonNull(lane);
    }

    Namespace namespace() {
        return lane().namespace();
    }

    private NvmHandler handler() {
        return requireNonNull(handler);
    }

    Controller controller() {
        return request.controller();
    }

    NvmeQueue queue() {
        return request.queue();
    }

    IoKind kind() {
        return handler().kind();
    }

    Effect effect() {
        return handler().effect();
    }

    Scratch scratch() {
        if (scratch == null) {
            scratch = new Scratch(this);
        }
        return scratch;
    }

    /** While the command is in it. */
    BlockStore store() {
        return requireNonNull(store);
    }

    Request request() {
        return request;
    }

    boolean overlaps(long first, long count) {
        return first < firstBlock + blockCount && firstBlock < first + count;
    }

    long firstBlock() {
        return firstBlock;
    }

    long blockCount() {
        return blockCount;
    }

    /** The status for a namespace that has no store. One that a change has made anew is worth another try. */
    int unavailable() {
        if (!namespace()
                .namesSameDiskAs(controller().namespaces().find(namespace().id()))) {
            return Status.INVALID_NAMESPACE;
        }
        return Status.NAMESPACE_NOT_READY | (controller().features().retryDelays() ? Status.RETRY_DELAY : 0);
    }

    /** Passes the command to its handler, now or once nothing holds it back. */
    void enter() {
        Namespace namespace = namespace();
        store = namespace.store();
        int verdict = recheck();
        if (verdict != Status.SUCCESS) {
            request.complete(verdict);
        } else if (namespace.target().isDraining() || !passFences()) {
            state = State.HELD;
            lane().hold(this);
        } else {
            state = State.IN_FLIGHT;
            lane().enter(this);
            request.spend(Phase.WAITING);
            handler().start(request);
        }
    }

    /** Much may have changed while the command waited for a buffer, for its data or behind a fence. */
    private int recheck() {
        Namespace namespace = namespace();
        Exposure exposure = controller().exposure();
        if (!exposure.equals(checkedUnder)) {
            Namespaces.Member member = exposure.namespaces().member(namespace.id());
            int verdict = exposure.verdict(member);
            if (verdict != Status.SUCCESS) {
                return verdict;
            }
            if (!requireNonNull(member).namespace().equals(namespace)) {
                return unavailable();
            }
        }
        if (store == null) {
            return unavailable();
        }
        if (firstBlock + blockCount > store.sizeBytes() >> namespace.blockShift()) {
            return Status.LBA_OUT_OF_RANGE;
        }
        if (preempted) {
            return Status.ABORTED_PREEMPTED;
        }
        return effect().isPermitted(
                                namespace.reservations().state(), controller().hostId())
                ? Status.SUCCESS
                : Status.RESERVATION_CONFLICT;
    }

    private boolean passFences() {
        WriteFences fences = namespace().fences();
        if (effect() == Effect.WRITES_ALONE) {
            fence = fences.tryExclude(this);
            return fence != null;
        }
        return effect() != Effect.WRITES || fences.pass(this, fence);
    }

    /** Keeps the command out of this namespace's store, unless it is there already. */
    void preempt(Namespace from) {
        preempted |= isBound() && namespace().equals(from);
    }

    void retry() {
        lane().unhold(this);
        state = State.OUTSIDE;
        if (request.queue().mayExecute(request.command())) {
            enter();
        } else {
            request.complete(Status.ABORTED_QUEUE_DELETED);
        }
    }

    /** Sends the command's own blocks to the store. */
    void submit(StorageRequest.Operation operation, boolean durable) {
        submit(operation, firstBlock, blockCount, request.dataAddress(), durable);
    }

    void submit(StorageRequest.Operation operation, long first, long count, long address, boolean durable) {
        int shift = namespace().blockShift();
        store().submit(storage.set(operation, first << shift, count << shift, address, durable));
    }

    private void onStorageDone(int errno) {
        request.spend(Phase.STORAGE);
        if (errno == 0) {
            handler().onStored(request);
            return;
        }
        lane().counters().addMediaError(kind());
        lane().reportStorageError(storage.operation().name(), errno);
        request.complete(statusOf(errno));
    }

    private int statusOf(int errno) {
        if (errno == Errno.ENOSPC || errno == Errno.EDQUOT) {
            return Status.CAPACITY_EXCEEDED;
        }
        if (errno == Errno.EROFS || errno == Errno.EPERM) {
            return Status.NAMESPACE_WRITE_PROTECTED;
        }
        if (errno == Errno.ENODEV || errno == Errno.ENXIO) {
            return unavailable();
        }
        return storage.operation() == StorageRequest.Operation.READ
                ? Status.UNRECOVERED_READ_ERROR
                : Status.WRITE_FAULT;
    }

    /** The command is complete. */
    void leave(int status) {
        if (lane == null) {
            return;
        }
        lane.counters().addCommand(kind(), status == Status.SUCCESS, request.dataBytes());
        if (state == State.IN_FLIGHT) {
            lane.leave(this);
        }
        state = State.OUTSIDE;
        store = null;
        checkedUnder = null;
        if (scratch != null) {
            scratch.release();
        }
        if (fence != null) {
            namespace().fences().remove(fence);
            fence = null;
        }
    }

    /** If this is a write that is in the store or held back, keeps other controllers off its blocks until it is done. */
    void fence() {
        if (state != State.OUTSIDE && fence == null && effect() == Effect.WRITES) {
            fence = namespace().fences().add(this, state == State.HELD);
        }
    }

    /** The queue has closed. */
    void abandon() {
        if (state == State.HELD) {
            retry();
        } else {
            fence();
        }
    }
}
