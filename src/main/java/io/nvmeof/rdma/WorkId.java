package io.nvmeof.rdma;

/**
 * The id of a work request. A failed completion has no valid opcode, so the id carries the kind of work. A completion can
 * outlive its queue, so it also carries a serial number, which a later queue in the same slot does not share.
 */
public final class WorkId {
    static final int SLOT_BITS = 16;

    static final int RECEIVE = 0;
    static final int READ = 1;
    static final int WRITE = 2;
    static final int RESPONSE = 3;

    private static final int INDEX_BITS = 14;
    private static final int QUEUE_SHIFT = 16;

    private WorkId() {}

    /** The part that all of a queue's ids share. */
    static long queueTag(int slot, int serial) {
        return (Integer.toUnsignedLong(serial) << SLOT_BITS | slot) << QUEUE_SHIFT;
    }

    static long of(long queueTag, int kind, int index) {
        return queueTag | (long) kind << INDEX_BITS | index;
    }

    static long queueTagOf(long id) {
        return id >>> QUEUE_SHIFT << QUEUE_SHIFT;
    }

    static int slot(long id) {
        return (int) (id >>> QUEUE_SHIFT) & (1 << SLOT_BITS) - 1;
    }

    static int kind(long id) {
        return (int) id >>> INDEX_BITS & 3;
    }

    static int index(long id) {
        return (int) id & (1 << INDEX_BITS) - 1;
    }
}
