package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "snapshot", description = "Take a snapshot of a volume, also while hosts write.")
public final class SnapshotCommand extends Task {
    @Parameters(index = "0", paramLabel = "NAME")
    String name = "";

    @Parameters(index = "1", paramLabel = "SNAPSHOT")
    String snapshot = "";

    @Override
    protected void run() {
        ImageName image = new ImageName(name, snapshot);
        terminal().result(Images.of(this).copy(image, Node.object()), image + " is taken.");
    }
}
