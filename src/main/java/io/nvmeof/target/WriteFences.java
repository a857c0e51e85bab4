package io.nvmeof.target;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps an old write from landing on a newer one. A host that loses a controller sends its unanswered writes again
 * through another, while the first copies may still be in the kernel. So a write gets a fence when its queue closes, or
 * when it has been in the store long enough for its host to give up unnoticed. Writes of other controllers to the same
 * blocks wait until it is done. With no fence up, the check is one volatile read.
 */
final class WriteFences {
    /** Compared by identity: two writes may cover the same blocks. */
    static final class Fence {
        private final Controller owner;
        private final NvmeQueue queue;
        private final long firstBlock;
        private final long endBlock;

        private Fence(NamespaceAccess write) {
            owner = write.controller();
            queue = write.queue();
            firstBlock = write.firstBlock();
            endBlock = firstBlock + write.blockCount();
        }

        private boolean holdsBack(NamespaceAccess write) {
            return firstBlock < write.firstBlock() + write.blockCount()
                    && write.firstBlock() < endBlock
                    && (!owner.equals(write.controller()) || queue.isClosed());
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
