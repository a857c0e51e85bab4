package io.nvmeof.core;

import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import org.jspecify.annotations.Nullable;

/** Joins each fused Compare on one queue to the Write right behind it. */
final class FusedPairing {
    private @Nullable FusedPair awaitingWrite;

    /** Takes every command, in the order of arrival. Returns a status. */
    int admit(Request request) {
        int fuse = request.command().fuse();
        if ((fuse == 0 && awaitingWrite == null) || pair(request)) {
            return Status.SUCCESS;
        }
        return fuse == Command.FUSED_SECOND ? Status.ABORTED_MISSING_FUSED : Status.INVALID_FIELD;
    }

    /** Returns false if the command's fuse field makes no sense. */
    private boolean pair(Request request) {
        Command command = request.command();
        FusedPair open = awaitingWrite;
        awaitingWrite = null;
        if (open != null && command.fuse() == Command.FUSED_SECOND && command.opcode() == Opcodes.Nvm.WRITE) {
            request.join(open);
            return true;
        }
        if (open != null) {
            open.abort(Status.ABORTED_MISSING_FUSED);
        }
        NvmeQueue queue = request.queue();
        if (queue.id() != 0 && command.fuse() == Command.FUSED_FIRST && command.opcode() == Opcodes.Nvm.COMPARE) {
            awaitingWrite = new FusedPair(queue.reactor().nowNanos());
            request.join(awaitingWrite);
            return true;
        }
        return command.fuse() == 0;
    }
}
