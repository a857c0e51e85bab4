package io.nvmeof.core.nvm;

import io.nvmeof.core.FusedPair;
import io.nvmeof.core.Request;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Status;
import io.nvmeof.storage.StorageRequest;

/**
 * The Write of a fused pair, which does the work of both. Its fence keeps new writes off the block; it then waits for
 * those that every reactor has in the store, reads, compares and writes.
 */
final class FusedWriteCommand extends NvmHandler {
    FusedWriteCommand() {
        super(IoKind.WRITE, Effect.WRITES_ALONE);
    }

    @Override
    int check(Request request, NamespaceAccess access) {
        if (access.namespace().definition().shared()) {
            return Status.INVALID_FIELD;
        }
        if (request.command().blockCount() > 1) {
            return Status.ATOMIC_WRITE_UNIT_EXCEEDED;
        }
        return BlockCommands.checkTransfer(request, access, Request.Direction.FROM_HOST);
    }

    @Override
    public void execute(Request request) {
        NamespaceAccess access = request.access();
        long block = access.firstBlock();
        var _ = access.namespace()
                .quiesce(other -> other.effect() == Effect.WRITES && other.overlaps(block, 1))
                .thenRun(() -> request.queue().reactor().execute(() -> CompareCommand.load(request, false)));
    }

    @Override
    public boolean onStored(Request request) {
        FusedPair pair = request.fusedPair();
        if (pair.hasMatched()) {
            return true;
        }
        if (request.queue().isClosed()) {
            request.complete(Status.ABORTED_QUEUE_DELETED);
        } else if (pair.compareWith(request.access().scratch())) {
            request.access()
                    .submit(
                            StorageRequest.Operation.WRITE,
                            request.dataAddress(),
                            BlockCommands.mustBeDurable(request));
        }
        return false;
    }
}
