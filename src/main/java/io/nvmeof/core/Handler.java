package io.nvmeof.core;

import io.nvmeof.nvme.Status;

/** One command's behaviour. Handlers keep no state, and run on the queue's reactor. */
@FunctionalInterface
interface Handler {
    /** Checks what can be checked before any data moves, and says what data there is. Returns a status. */
    default int prepare(Request request) {
        return Status.SUCCESS;
    }

    /** Completes the request, now or later. */
    void execute(Request request);
}
