package io.nvmeof.core.nvm;

import io.nvmeof.core.Request;
import io.nvmeof.core.counters.IoKind;
import io.nvmeof.core.namespace.Effect;
import io.nvmeof.core.namespace.NamespaceAccess;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Status;
import io.nvmeof.storage.StorageRequest.Operation;

/** Read, Write, Write Zeroes and Flush. This is the I/O path: nothing here allocates or locks. */
final class BlockCommands {
    private BlockCommands() {}

    static int checkTransfer(Request request, NamespaceAccess access, Request.Direction direction) {
        Command command = request.command();
        int status = request.expect(
                direction, (long) command.blockCount() << access.namespace().blockShift());
        return status == Status.SUCCESS ? access.setBlocks(command.startingBlock(), command.blockCount()) : status;
    }

    static boolean mustBeDurable(Request request) {
        return request.command().forceUnitAccess()
                || !request.controller().features().writeCache();
    }

    static final class Read extends NvmHandler {
        Read() {
            super(IoKind.READ, Effect.READS);
        }

        @Override
        int check(Request request, NamespaceAccess access) {
            return checkTransfer(request, access, Request.Direction.TO_HOST);
        }

        @Override
        public void execute(Request request) {
            if (request.access().store().keepsNothing()) {
                request.sendZeros();
                request.complete(Status.SUCCESS);
            } else {
                // With Force Unit Access, what is read must be on stable media.
                request.access()
                        .submit(
                                Operation.READ,
                                request.dataAddress(),
                                request.command().forceUnitAccess());
            }
        }
    }

    static final class Write extends NvmHandler {
        Write() {
            super(IoKind.WRITE, Effect.WRITES);
        }

        @Override
        int check(Request request, NamespaceAccess access) {
            return checkTransfer(request, access, Request.Direction.FROM_HOST);
        }

        @Override
        public void execute(Request request) {
            request.access().submit(Operation.WRITE, request.dataAddress(), mustBeDurable(request));
        }
    }

    static final class WriteZeroes extends NvmHandler {
        WriteZeroes() {
            super(IoKind.OTHER, Effect.WRITES);
        }

        @Override
        int check(Request request, NamespaceAccess access) {
            Command command = request.command();
            return access.setBlocks(command.startingBlock(), command.blockCount());
        }

        @Override
        public void execute(Request request) {
            request.access()
                    .submit(
                            request.command().deallocate() ? Operation.ZERO_AND_DISCARD : Operation.ZERO,
                            0,
                            mustBeDurable(request));
        }
    }

    static final class Flush extends NvmHandler {
        Flush() {
            super(IoKind.FLUSH, Effect.FLUSHES);
        }

        @Override
        int check(Request request, NamespaceAccess access) {
            return Status.SUCCESS;
        }

        @Override
        public void execute(Request request) {
            request.access().submit(Operation.FLUSH, 0, false);
        }
    }
}
