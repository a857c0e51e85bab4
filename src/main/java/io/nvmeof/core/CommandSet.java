package io.nvmeof.core;

import io.nvmeof.nvme.Opcodes;
import org.jspecify.annotations.Nullable;

/** The commands that one kind of queue answers. The command effects log is made from these tables. */
public final class CommandSet {
    public static final int OPCODES = 256;

    public static final CommandSet NONE = new CommandSet(new Handler[OPCODES]);

    /** By the command's type. They let hosts in, so they are not for others to choose. */
    public static final CommandSet FABRICS = NONE.with(Opcodes.Fabrics.CONNECT, new ConnectCommand())
            .with(Opcodes.Fabrics.AUTHENTICATION_SEND, new AuthenticationCommands())
            .with(Opcodes.Fabrics.AUTHENTICATION_RECEIVE, new AuthenticationCommands());

    /** @param adminFabrics by the command's type, where the others are by its opcode */
    public record All(
            CommandSet adminFabrics, CommandSet discovery, CommandSet admin, CommandSet nvm, CommandSet fusedSecond) {
        public CommandSet adminOf(Controller controller) {
            return controller.isDiscovery() ? discovery : admin;
        }
    }

    private final @Nullable Handler[] handlers;

    private CommandSet(@Nullable Handler[] handlers) {
        this.handlers = handlers;
    }

    public CommandSet with(int opcode, Handler handler) {
        @Nullable Handler[] more = handlers.clone();
        more[opcode] = handler;
        return new CommandSet(more);
    }

    @Nullable
    public Handler find(int opcode) {
        return handlers[opcode];
    }
}
