package io.nvmeof.core.nvm;

import io.nvmeof.core.Request;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Status;
import io.nvmeof.sys.NativeException;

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
    public void execute(Request request) {
        load(request, request.command().forceUnitAccess());
    }

    @Override
    public boolean onStored(Request request) {
        boolean same = request.access().scratch().matches(request.dataAddress());
        if (!same) {
            request.complete(Status.COMPARE_FAILURE);
        }
        return same;
    }

    static void load(Request request, boolean durable) {
        try {
            request.access().scratch().load(durable);
        } catch (NativeException noMemory) {
            request.complete(Status.INTERNAL_ERROR);
        }
    }
}
