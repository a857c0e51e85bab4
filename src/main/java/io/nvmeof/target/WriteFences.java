package io.nvmeof.target;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an old write from landing on a newer one. A host that loses a controller sends its unanswered writes again
 * through another, while the first copies may still be in the kernel. So a write gets a fence when its queue closes, or
 * when it has been in the store long enough for its host to give up unnoticed. Writes of other controllers to the same
 * blocks wait until it is done. A fused Compare and Write puts up a fence against all writes. With no fence up, the
 * check is one volatile read.
 */
final class WriteFences {
    /** Compared by identity: two writes may cover the same blocks. */
    static final class Fence {
        private final Controller owner;
        private final NvmeQueue queue;
        private final long firstBlock;
        private final long blockCount;
        private final boolean againstAll;

        private Fence(NamespaceAccess write) {
            owner = write.controller();
            queue = write.queue();
            firstBlock = write.firstBlock();
            blockCount = write.blockCount();
            againstAll = write.effect() == Effect.WRITES_ALONE;
        }

        private boolean holdsBack(NamespaceAccess write) {
            return write.overlaps(firstBlock, blockCount)
                    && (againstAll || !owner.equals(write.controller()) || queue.isClosed());
        }
    }

    private final Namespace namespace;
    private final Queue<Fence> fences = new ConcurrentLinkedQueue<>();
    private final AtomicInteger count = new AtomicInteger();

    WriteFences(Namespace namespace) {
        this.namespace = namespace;
    }

    Fence add(NamespaceAccess write) {
        var fence = new Fence(write);
        fences.add(fence);
        count.incrementAndGet();
        return fence;
    }

    /** Returns null if the write is held back. Only fused commands take this lock. */
    synchronized @Nullable Fence tryExclude(NamespaceAccess write) {
        return holdBack(write) ? null : add(write);
    }

    void remove(Fence fence) {
        fences.remove(fence);
        count.decrementAndGet();
        namespace.forEachLane(NamespaceLane::requestRetry);
    }

    boolean holdBack(NamespaceAccess write) {
        if (count.get() == 0) {
            return false;
        }
        for (Fence fence : fences) {
            if (fence.holdsBack(write)) {
                return true;
            }
        }
        return false;
    }
}
