package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "clone", description = "Make a volume from another, or from a snapshot.")
public final class CloneCommand extends Task {
    @Parameters(index = "0", paramLabel = "VOLUME[@SNAPSHOT]")
    String source = "";

    @Parameters(index = "1", paramLabel = "NEW-NAME")
    String name = "";

    @Mixin
    NewVolume options = new NewVolume();

    static Node sourceOf(Client api, String text) {
        ImageName source = ImageName.parse(text);
        Images.requireFinished(api.get(Client.path("volumes", source.volume())));
        return source.asSource();
    }

    @Override
    protected void run() {
        Node clone =
                Images.of(this).copy(new ImageName(name, null), options.spec().with("source", sourceOf(api(), source)));
        terminal().result(clone, name + " is a clone of " + source + ".");
    }
}
