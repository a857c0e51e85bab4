package io.nvmeof.core.namespace;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.counters.IoKind;
import io.nvmeof.nvme.Status;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.sys.Errno;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One command's use of a namespace: the blocks that it touches, its fence, and its place in the store. */
public final class NamespaceAccess extends NamespaceLane.StoreUser {
    private final Sender sender;
    private final Reactor reactor;
    private final StorageRequest storage;
    private final Runnable retry;

    /** Made at its first use, as few hosts ever compare. */
    private @Nullable Scratch scratch;

    private @Nullable NamespaceLane lane;
    private IoKind kind = IoKind.OTHER;
    private Effect effect = Effect.NONE;
    private boolean preempted;
    private @Nullable BlockStore store;
    private WriteFences.@Nullable Fence fence;
    private long firstBlock;
    private long blockCount;

    /** For a handler that goes to the store more than once. */
    public int step;

    /**
     * @param onStored takes 0 or an error number
     * @param retry runs when what held the command back may have gone
     */
    public NamespaceAccess(Sender sender, Reactor reactor, IntConsumer onStored, Runnable retry) {
        this.sender = sender;
        this.reactor = reactor;
        this.retry = retry;
        storage = new StorageRequest(reactor, onStored);
    }

    public void unbind() {
        lane = null;
    }

    public void bind(Namespace namespace, IoKind ofKind, Effect withEffect) {
        lane = namespace.lane(reactor);
        kind = ofKind;
        effect = withEffect;
        preempted = false;
        firstBlock = 0;
        blockCount = 0;
        step = 0;
    }

    /** Returns a status. */
    public int setBlocks(long first, long count) {
        firstBlock = first;
        blockCount = count;
        return namespace().contains(first, count) ? Status.SUCCESS : Status.LBA_OUT_OF_RANGE;
    }

    /** Keeps the command out of this namespace's store, unless it is there already. */
    public void preempt(Namespace from) {
        preempted |= isBound() && namespace().equals(from);
    }

    /** Takes the namespace's present store, and returns the status of the command under its present state. */
    public int check() {
        Namespace namespace = namespace();
        store = namespace.store();
        if (store == null) {
            return Status.NAMESPACE_NOT_READY;
        }
        if (firstBlock + blockCount > store.sizeBytes() >> namespace.blockShift()) {
            return Status.LBA_OUT_OF_RANGE;
        }
        if (preempted) {
            return Status.ABORTED_PREEMPTED;
        }
        return effect.isPermitted(namespace.reservations().state(), sender.hostId())
                ? Status.SUCCESS
                : Status.RESERVATION_CONFLICT;
    }

    public boolean passFences() {
        WriteFences fences = namespace().fences();
        if (effect == Effect.WRITES_ALONE) {
            fence = fences.tryExclude(this);
            return fence != null;
        }
        return effect != Effect.WRITES || fences.pass(this, fence);
    }

    void onMayEnter() {
        retry.run();
    }

    /** If this is a write, keeps other controllers off its blocks until it is done. */
    public void fence(boolean held) {
        if (fence == null && effect == Effect.WRITES) {
            fence = namespace().fences().add(this, held);
        }
    }

    /** Sends the command's own blocks to the store. */
    public void submit(StorageRequest.Operation operation, long address, boolean durable) {
        submit(operation, firstBlock, blockCount, address, durable);
    }

    public void submit(StorageRequest.Operation operation, long first, long count, long address, boolean durable) {
        int shift = namespace().blockShift();
        store().submit(storage.set(operation, first << shift, count << shift, address, durable));
    }

    /** Counts and reports a failure of the store, and returns its status. */
    public int reportFailure(int errno) {
        lane().counters().addMediaError(kind);
        lane().reportStorageError(storage.operation().name(), errno);
        if (errno == Errno.ENOSPC || errno == Errno.EDQUOT) {
            return Status.CAPACITY_EXCEEDED;
        }
        if (errno == Errno.EROFS || errno == Errno.EPERM) {
            return Status.NAMESPACE_WRITE_PROTECTED;
        }
        if (errno == Errno.ENODEV || errno == Errno.ENXIO) {
            return Status.NAMESPACE_NOT_READY;
        }
        return storage.operation() == StorageRequest.Operation.READ
                ? Status.UNRECOVERED_READ_ERROR
                : Status.WRITE_FAULT;
    }

    /** The command is complete. */
    public void release() {
        store = null;
        if (scratch != null) {
            scratch.release();
        }
        if (fence != null) {
            namespace().fences().remove(fence);
            fence = null;
        }
    }

    public boolean isBound() {
        return lane != null;
    }

    public NamespaceLane lane() {
        return requireNonNull(lane);
    }

    public Namespace namespace() {
        return lane().namespace();
    }

    public Sender sender() {
        return sender;
    }

    public IoKind kind() {
        return kind;
    }

    public Effect effect() {
        return effect;
    }

    public Scratch scratch() {
        if (scratch == null) {
            scratch = new Scratch(this);
        }
        return scratch;
    }

    /** While the command is in it. */
    public BlockStore store() {
        return requireNonNull(store);
    }

    public boolean overlaps(long first, long count) {
        return first < firstBlock + blockCount && firstBlock < first + count;
    }

    public long firstBlock() {
        return firstBlock;
    }

    public long blockCount() {
        return blockCount;
    }

    /** For a command whose blocks fit in a buffer. */
    int bytes() {
        return (int) (blockCount << namespace().blockShift());
    }
}
