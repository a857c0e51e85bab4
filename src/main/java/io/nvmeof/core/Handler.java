package io.nvmeof.core;

import io.nvmeof.core.namespace.Effect;
import io.nvmeof.nvme.Status;

/** One command's behaviour, in the order in which a {@link Request} asks. It keeps no state, and runs on the queue's reactor. */
@FunctionalInterface
public interface Handler {
    /** Checks what can be checked before any data moves, and says what data there is. Returns a status. */
    default int prepare(Request request) {
        return Status.SUCCESS;
    }

    /** The data has come. Returns false if that settles the command, and this has completed it. */
    default boolean checkData(Request request) {
        return true;
    }

    /** Completes the request, now or later, or submits it to the store of the namespace that has let it in. */
    void execute(Request request);

    /** The store has succeeded. Returns false if the handler goes on with the command, or has completed it. */
    default boolean onStored(Request request) {
        return true;
    }

    default Effect effect() {
        return Effect.NONE;
    }
}
