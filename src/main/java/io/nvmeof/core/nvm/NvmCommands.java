package io.nvmeof.core.nvm;

import io.nvmeof.core.CommandSet;
import io.nvmeof.nvme.Opcodes;

/** The commands of an I/O queue. */
public final class NvmCommands {
    public static final CommandSet ALL = CommandSet.NONE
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

    public static final CommandSet FUSED_SECOND = CommandSet.NONE.with(Opcodes.Nvm.WRITE, new FusedWriteCommand());

    private NvmCommands() {}
}
