package io.nvmeof.cli.command;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "token",
        description = "Make, list and revoke named tokens.",
        subcommands = {TokenCommands.Add.class, TokenCommands.Show.class, TokenCommands.Remove.class})
public final class TokenCommands {
    @Command(name = "add", description = "Make a token, and print it, for the only time.")
    public static final class Add extends Task {
        @Parameters(paramLabel = "NAME")
        String name = "";

        @Option(names = "--role", description = "reader, the default, or admin.")
        String role = "reader";

        @Override
        protected void run() {
            String path = Client.path("tokens", name);
            if (api().find(path).object().exists()) {
                throw Failure.refused("the token " + name + " exists, and cannot be shown again; remove it first");
            }
            Node token = api().create(path, Node.object().with("role", role));
            terminal().result(token, token.text("token"));
        }
    }

    @Command(name = "ls", description = "List the named tokens.")
    public static final class Show extends Task {
        @Override
        protected void run() {
            Node tokens = api().get("/tokens");
            terminal()
                    .result(
                            tokens,
                            "NAME ROLE CREATED",
                            tokens.list(),
                            token ->
                                    List.of(token.text("name"), token.text("role"), token.text("status", "createdAt")));
        }
    }

    @Command(name = "rm", description = "Revoke a token.")
    public static final class Remove extends Task {
        @Parameters(paramLabel = "NAME")
        String name = "";

        @Override
        protected void run() {
            // A misspelt name must not pass for a revocation.
            api().get(Client.path("tokens", name));
            api().delete(Client.path("tokens", name));
            terminal().result(Node.object().with("deleted", name), "The token " + name + " is revoked.");
        }
    }
}
