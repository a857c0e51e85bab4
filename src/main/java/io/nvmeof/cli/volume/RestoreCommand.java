package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "restore", description = "Make a volume from a backup or a raw image.")
public final class RestoreCommand extends Task {
    @Parameters(index = "0", paramLabel = "NAME")
    String name = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "A backup's .tar, or a raw image.")
    Path file = Path.of("");

    @Option(
            names = "--force",
            description = "Replace the data of a volume that exists. No enabled namespace may have it.")
    boolean force;

    @Mixin
    NewVolume options = new NewVolume();

    @Override
    protected void run() {
        ImageFile image = ImageFile.at(file);
        ImageName volume = new ImageName(name, null);
        Node present = api().find(volume.path()).object();
        if (present.exists() && !force && !Images.awaitsRestore(present)) {
            throw Failure.refused(
                    "the volume " + name + " exists; choose another name, or add --force to replace its data");
        }
        terminal()
                .result(
                        Images.of(this).restore(volume, present, image, options),
                        name + " has the data of " + file + ".");
    }
}
