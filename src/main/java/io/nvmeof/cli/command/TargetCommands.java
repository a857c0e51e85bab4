package io.nvmeof.cli.command;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Endpoint;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.client.SecretFiles;
import io.nvmeof.config.field.Fields;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "target",
        description = "Name the targets that --target and move can go to.",
        subcommands = {TargetCommands.Add.class, TargetCommands.Show.class, TargetCommands.Remove.class})
public final class TargetCommands {
    @Command(name = "add", description = "Check a target, and keep its address and token under a name.")
    public static final class Add extends Task {
        @Parameters(index = "0", paramLabel = "NAME")
        String name = "";

        @Parameters(index = "1", paramLabel = "URL", description = "Such as https://node-1:8443.")
        String url = "";

        @Option(
                names = "--token-file",
                paramLabel = "FILE",
                required = true,
                description = "The file that has the token; - for the standard input.")
        Path tokenFile = Path.of("");

        @Option(names = "--ca-file", paramLabel = "FILE", description = "The certificates to trust, in PEM.")
        @Nullable
        Path caFile;

        @Override
        protected void run() {
            Endpoint endpoint = new Endpoint(url, SecretFiles.read(tokenFile), caFile);
            new Client(endpoint).get("/version");
            namedTargets().set(Fields.name("NAME", name), endpoint);
            terminal()
                    .result(
                            Node.object().with("name", name).with("url", endpoint.url()),
                            name + " is the target at " + endpoint + ".");
        }
    }

    @Command(name = "ls", description = "List the named targets.")
    public static final class Show extends Task {
        @Override
        protected void run() {
            List<Node> targets = namedTargets().names().stream()
                    .map(name -> Node.object()
                            .with("name", name)
                            .with("url", namedTargets().get(name).url()))
                    .toList();
            terminal()
                    .result(
                            Node.of(targets),
                            "NAME URL",
                            targets,
                            target -> List.of(target.text("name"), target.text("url")));
        }
    }

    @Command(name = "rm", description = "Forget a target's name and token.")
    public static final class Remove extends Task {
        @Parameters(paramLabel = "NAME")
        String name = "";

        @Override
        protected void run() {
            Endpoint forgotten = namedTargets().get(name);
            namedTargets().set(name, null);
            terminal().result(Node.object().with("deleted", name), "The target at " + forgotten + " is forgotten.");
        }
    }
}
