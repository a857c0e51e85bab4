package io.nvmeof.core;

import io.nvmeof.nvme.Opcodes;
import org.jspecify.annotations.Nullable;

/** The commands that one kind of queue answers. The command effects log is made from these tables. */
final class CommandSet {
    static final int OPCODES = 256;

    static final CommandSet IO_FABRICS = new CommandSet()
            .with(Opcodes.Fabrics.CONNECT, new ConnectCommand())
            .with(Opcodes.Fabrics.AUTHENTICATION_SEND, new AuthenticationCommands())
            .with(Opcodes.Fabrics.AUTHENTICATION_RECEIVE, new AuthenticationCommands());

    static final CommandSet ADMIN_FABRICS = IO_FABRICS
            .with(Opcodes.Fabrics.PROPERTY_GET, PropertyCommands::get)
            .with(Opcodes.Fabrics.PROPERTY_SET, PropertyCommands::set);

    private static final CommandSet DISCOVERY = new CommandSet()
            .with(Opcodes.Admin.GET_LOG_PAGE, new LogPageCommand())
            .with(Opcodes.Admin.IDENTIFY, new IdentifyCommand())
            .with(Opcodes.Admin.SET_FEATURES, new SetFeaturesCommand())
            .with(Opcodes.Admin.GET_FEATURES, new GetFeaturesCommand())
            .with(
                    Opcodes.Admin.ASYNC_EVENT_REQUEST,
                    request -> request.controller().asyncEvents().submit(request))
            // Its arrival is all that matters.
            .with(Opcodes.Admin.KEEP_ALIVE, request -> request.succeed(0));

    private static final CommandSet ADMIN = DISCOVERY.with(Opcodes.Admin.ABORT, new AbortCommand());

    static final CommandSet NVM = new CommandSet()
            .with(Opcodes.Nvm.FLUSH, new BlockCommands.Flush())
            .with(Opcodes.Nvm.WRITE, new BlockCommands.Write())
            .with(Opcodes.Nvm.READ, new BlockCommands.Read())
            .with(Opcodes.Nvm.WRITE_ZEROES, new BlockCommands.WriteZeroes())
            .with(Opcodes.Nvm.DATASET_MANAGEMENT, new DatasetManagementCommand())
            .with(Opcodes.Nvm.COMPARE, new CompareCommand())
            .with(Opcodes.Nvm.RESERVATION_REGISTER, new ReservationCommands.Register())
            .with(Opcodes.Nvm.RESERVATION_ACQUIRE, new ReservationCommands.Acquire())
            .with(Opcodes.Nvm.RESERVATION_RELEASE, new ReservationCommands.Release())
            .with(Opcodes.Nvm.RESERVATION_REPORT, new ReservationReportCommand());

    static final CommandSet FUSED_SECOND = new CommandSet().with(Opcodes.Nvm.WRITE, new FusedWriteCommand());

    private final @Nullable Handler[] handlers;

    private CommandSet() {
        this(new Handler[OPCODES]);
    }

    private CommandSet(@Nullable Handler[] handlers) {
        this.handlers = handlers;
    }

    static CommandSet admin(Controller controller) {
        return controller.isDiscovery() ? DISCOVERY : ADMIN;
    }

    private CommandSet with(int opcode, Handler handler) {
        @Nullable Handler[] more = handlers.clone();
        more[opcode] = handler;
        return new CommandSet(more);
    }

    @Nullable
    Handler find(int opcode) {
        return handlers[opcode];
    }
}
