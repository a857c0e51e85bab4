package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Units;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "grow", description = "Make a volume larger. Its hosts see that at once.")
public final class GrowCommand extends Task {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(names = "--size", required = true, description = "The new size, such as 20GiB.")
    String size = "";

    @Override
    protected void run() {
        String path = Client.path("volumes", name);
        Node volume = api().edit(path, old -> (old.exists() ? old : api().get(path)).with("size", size))
                .object();
        terminal().result(volume, name + " now has " + Units.bytes(volume.number("size")) + ".");
    }
}
