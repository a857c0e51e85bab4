package io.nvmeof.core;

import io.nvmeof.auth.Exchange;
import io.nvmeof.nvme.Command;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;

/** Authentication Send and Receive, which carry the messages of a queue's {@link Authentication}. */
final class AuthenticationCommands implements Handler {
    /** Dword 10 without its reserved byte: the NVMe security protocol, and its two specific fields. */
    private static final int IN_BAND_AUTHENTICATION = 0xe9_01_01;

    static boolean includes(Command command) {
        return command.opcode() == Opcodes.FABRICS
                && (isSend(command) || command.fabricsType() == Opcodes.Fabrics.AUTHENTICATION_RECEIVE);
    }

    private static boolean isSend(Command command) {
        return command.fabricsType() == Opcodes.Fabrics.AUTHENTICATION_SEND;
    }

    @Override
    public int prepare(Request request) {
        Command command = request.command();
        int bytes = command.dword(11);
        if (command.bits(10, 8, 24) != IN_BAND_AUTHENTICATION || bytes <= 0) {
            return Status.INVALID_FIELD;
        }
        if (!isSend(command)) {
            return request.expect(Request.Direction.TO_HOST, bytes);
        }
        return bytes > Exchange.MAX_MESSAGE_BYTES
                ? Status.INVALID_FIELD
                : request.expect(Request.Direction.FROM_HOST, bytes);
    }

    @Override
    public void execute(Request request) {
        if (isSend(request.command())) {
            request.queue().authentication().send(request);
        } else {
            request.queue().authentication().receive(request);
        }
    }
}
