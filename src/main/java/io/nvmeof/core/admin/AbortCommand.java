package io.nvmeof.core.admin;

import io.nvmeof.core.Handler;
import io.nvmeof.core.Request;

/** Abort. Only an Asynchronous Event Request can be taken back: any other command is already on its way. */
final class AbortCommand implements Handler {
    static final int MAX_OUTSTANDING = 4;

    private static final int NOT_ABORTED = 1;

    @Override
    public void execute(Request request) {
        int queueId = request.command().bits(10, 0, 16);
        int commandId = request.command().bits(10, 16, 16);
        request.succeed(queueId == 0 && request.controller().asyncEvents().abort(commandId) ? 0 : NOT_ABORTED);
    }
}
