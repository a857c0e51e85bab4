package io.nvmeof.storage;

/** Makes file calls for one reactor without blocking it, and finishes them on it. */
@FunctionalInterface
interface IoEngine {
    /** Each store has threads of its own, so a hung disk holds up no other. This way locks and allocates. */
    IoEngine THREADS = call -> call.store().threads().execute(call::performBlocking);

    void start(FileCall call);

    /**
     * Whether to submit now, and not at the end of the turn. Disks that have little in flight would stand idle while the
     * reactor reads the rest of a burst. The batches grow with the depth, so a burst costs few system calls.
     */
    static boolean disksRunDry(int unsubmitted, int started) {
        return unsubmitted >= (started - unsubmitted) / 2;
    }

    /** On the reactor. */
    default void close() {}
}
