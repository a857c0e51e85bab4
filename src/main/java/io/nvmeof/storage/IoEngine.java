package io.nvmeof.storage;

/** Makes file calls for one reactor without blocking it, and finishes them on it. */
@FunctionalInterface
interface IoEngine {
    /** Each store has threads of its own, so a hung disk holds up no other. This way locks and allocates. */
    IoEngine THREADS = call -> call.store().threads().execute(call::performBlocking);

    void start(FileCall call);

    /** On the reactor. */
    default void close() {}
}
