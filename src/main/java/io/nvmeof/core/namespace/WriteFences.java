package io.nvmeof.core.namespace;

import io.nvmeof.storage.WriteGuard;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an old write from landing on a newer one. A host that loses a controller sends its unanswered writes again
 * through another, while the first copies may still be in the kernel. So a write gets a fence when its queue closes, or
 * when it has been here long enough for its host to give up unnoticed. Writes of other controllers to the same
 * blocks wait until it is done. A fused Compare and Write puts up a fence against all writes. With no fence up, the
 * check is one volatile read.
 */
final class WriteFences {
    /** Compared by identity: two writes may cover the same blocks. */
    static final class Fence {
        private final Sender owner;
        private final long firstBlock;
        private final long blockCount;
        private final boolean againstAll;

        private final long number;
        private volatile boolean waiting;
        private volatile boolean awaited;
        private volatile boolean removed;

        private Fence(NamespaceAccess write, long number, boolean waiting) {
            this.number = number;
            this.waiting = waiting;
            owner = write.sender();
            firstBlock = write.firstBlock();
            blockCount = write.blockCount();
            againstAll = write.effect() == Effect.WRITES_ALONE;
        }

        /** Has its removal wake the writes on hold. Returns false if it is too late for that. */
        private boolean await() {
            awaited = true;
            return !removed;
        }

        private boolean holdsBack(NamespaceAccess write) {
            return write.overlaps(firstBlock, blockCount)
                    && (againstAll || owner.connectionId() != write.sender().connectionId() || owner.isClosed());
        }
    }

    private final Namespace namespace;
    private final Queue<Fence> fences = new ConcurrentLinkedQueue<>();
    /** Of the fences and the guards together. */
    private final AtomicInteger count = new AtomicInteger();

    private final AtomicLong lastNumber = new AtomicLong();
    private volatile List<WriteGuard> guards = List.of();

    WriteFences(Namespace namespace) {
        this.namespace = namespace;
    }

    /** @param waiting whether the write is itself held back */
    Fence add(NamespaceAccess write, boolean waiting) {
        var fence = new Fence(write, lastNumber.incrementAndGet(), waiting);
        fences.add(fence);
        count.incrementAndGet();
        return fence;
    }

    /** Returns null if the write is held back. Only fused commands take this lock. */
    synchronized @Nullable Fence tryExclude(NamespaceAccess write) {
        return pass(write, null) ? add(write, false) : null;
    }

    void remove(Fence fence) {
        fences.remove(fence);
        count.decrementAndGet();
        fence.removed = true;
        if (fence.awaited) {
            namespace.forEachLane(NamespaceLane::requestRetry);
        }
    }

    /** Whether a write may go to the store now. Writes that wait behind fences of their own go oldest first. */
    boolean pass(NamespaceAccess write, @Nullable Fence own) {
        if (count.get() == 0) {
            return true;
        }
        if (!passGuards(write)) {
            return false;
        }
        for (Fence fence : fences) {
            boolean behind = own != null && fence.waiting && fence.number >= own.number;
            if (!behind && fence.holdsBack(write) && fence.await()) {
                return false;
            }
        }
        if (own != null) {
            own.waiting = false;
        }
        return true;
    }

    private boolean passGuards(NamespaceAccess write) {
        List<WriteGuard> all = guards;
        int shift = namespace.blockShift();
        for (int i = 0; i < all.size(); i++) {
            if (!all.get(i).admits(write.firstBlock() << shift, write.blockCount() << shift)) {
                return false;
            }
        }
        return true;
    }

    /** One thread at a time. */
    void guardBy(List<WriteGuard> next) {
        int before = guards.size();
        guards = next;
        count.addAndGet(next.size() - before);
    }

    boolean isGuarded() {
        return !guards.isEmpty();
    }
}
