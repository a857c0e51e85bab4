package io.nvmeof.core.admin;

import io.nvmeof.core.CommandSet;
import io.nvmeof.core.nvm.NvmCommands;
import io.nvmeof.nvme.Opcodes;

/** Every command that the target implements. */
public final class Commands {
    private static final CommandSet ADMIN_FABRICS = CommandSet.FABRICS
            .with(Opcodes.Fabrics.PROPERTY_GET, PropertyCommands::get)
            .with(Opcodes.Fabrics.PROPERTY_SET, PropertyCommands::set);

    private static final CommandSet DISCOVERY = CommandSet.NONE
            .with(Opcodes.Admin.GET_LOG_PAGE, new LogPageCommand())
            .with(Opcodes.Admin.IDENTIFY, new IdentifyCommand())
            .with(Opcodes.Admin.SET_FEATURES, new SetFeaturesCommand())
            .with(Opcodes.Admin.GET_FEATURES, new GetFeaturesCommand())
            .with(
                    Opcodes.Admin.ASYNC_EVENT_REQUEST,
                    request -> request.controller().asyncEvents().submit(request))
            // Its arrival is all that matters.
            .with(Opcodes.Admin.KEEP_ALIVE, request -> request.succeed(0));

    public static final CommandSet.All ALL = new CommandSet.All(
            ADMIN_FABRICS,
            DISCOVERY,
            DISCOVERY.with(Opcodes.Admin.ABORT, new AbortCommand()),
            NvmCommands.ALL,
            NvmCommands.FUSED_SECOND);

    private Commands() {}
}
