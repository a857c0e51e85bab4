package io.nvmeof.rdma;

import java.util.BitSet;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Every queue pair, by the slot in its work ids. Any thread; only the look-up is on the I/O path. */
final class QueueSlots {
    private final AtomicReferenceArray<@Nullable RdmaQueue> queues;
    private final BitSet taken = new BitSet();
    private int serial;

    QueueSlots(int count) {
        queues = new AtomicReferenceArray<>(count);
    }

    /** For a queue that the limits have admitted. Returns its tag. */
    synchronized long take() {
        int slot = taken.nextClearBit(0);
        taken.set(slot);
        return WorkId.queueTag(slot, serial++);
    }

    /** Before the accept, so that the reactor finds the queue when its first capsule comes. */
    void publish(RdmaQueue queue) {
        queues.set(WorkId.slot(queue.tag()), queue);
    }

    synchronized void free(long tag) {
        queues.set(WorkId.slot(tag), null);
        taken.clear(WorkId.slot(tag));
    }

    /** Takes no lock. Returns null if the work's queue is gone. */
    @Nullable
    RdmaQueue find(long workId) {
        RdmaQueue queue = queues.get(WorkId.slot(workId));
        return queue != null && queue.tag() == WorkId.queueTagOf(workId) ? queue : null;
    }
}
