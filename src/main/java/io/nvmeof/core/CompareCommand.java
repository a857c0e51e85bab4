package io.nvmeof.core;

import io.nvmeof.nvme.Status;

/** Compare, on its own. As the first of a fused pair it only has its fields checked here. */
final class CompareCommand extends NvmHandler {
    CompareCommand() {
        super(IoKind.OTHER, Effect.READS);
    }

    @Override
    int check(Request request, NamespaceAccess access) {
        return BlockCommands.checkTransfer(request, access, Request.Direction.FROM_HOST);
    }

    @Override
    void start(Request request) {
        request.access().scratch().load();
    }

    @Override
    void onStored(Request request) {
        request.complete(request.access().scratch().matches(request) ? Status.SUCCESS : Status.COMPARE_FAILURE);
    }
}
