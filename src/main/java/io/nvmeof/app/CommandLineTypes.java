package io.nvmeof.app;

import io.nvmeof.cli.command.ApplyCommand;
import io.nvmeof.cli.command.AuditCommand;
import io.nvmeof.cli.command.DrainCommand;
import io.nvmeof.cli.command.HostCommands;
import io.nvmeof.cli.command.LimitCommand;
import io.nvmeof.cli.command.Root;
import io.nvmeof.cli.command.TargetCommands;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.command.TokenCommands;
import io.nvmeof.cli.view.DoctorCommand;
import io.nvmeof.cli.view.ListCommand;
import io.nvmeof.cli.view.StatusCommand;
import io.nvmeof.cli.view.TopCommand;
import io.nvmeof.cli.view.WhyCommand;
import io.nvmeof.cli.volume.BackupCommand;
import io.nvmeof.cli.volume.CloneCommand;
import io.nvmeof.cli.volume.ExportCommand;
import io.nvmeof.cli.volume.GrowCommand;
import io.nvmeof.cli.volume.MoveCommand;
import io.nvmeof.cli.volume.NewVolume;
import io.nvmeof.cli.volume.RemoveCommand;
import io.nvmeof.cli.volume.RestoreCommand;
import io.nvmeof.cli.volume.SnapshotCommand;
import io.quarkus.runtime.annotations.RegisterForReflection;
import picocli.AutoComplete;

/** The classes whose annotations and fields picocli reads, for a native image. Those nested in them are included. */
@RegisterForReflection(
        targets = {
            ApplyCommand.class,
            AuditCommand.class,
            AutoComplete.GenerateCompletion.class,
            BackupCommand.class,
            CloneCommand.class,
            DoctorCommand.class,
            DrainCommand.class,
            ExportCommand.class,
            GrowCommand.class,
            HostCommands.class,
            LimitCommand.class,
            ListCommand.class,
            MoveCommand.class,
            NewVolume.class,
            RemoveCommand.class,
            RestoreCommand.class,
            Root.class,
            SnapshotCommand.class,
            StatusCommand.class,
            TargetCommands.class,
            Task.class,
            TokenCommands.class,
            TopCommand.class,
            WhyCommand.class
        },
        classNames = {
            "io.nvmeof.cli.volume.HostPaths$Choice",
            "io.nvmeof.cli.volume.HostPaths$Choice$Transport",
            "picocli.CommandLine$AutoHelpMixin"
        })
final class CommandLineTypes {
    private CommandLineTypes() {}
}
