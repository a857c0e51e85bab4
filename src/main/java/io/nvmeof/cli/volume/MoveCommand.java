package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "move", description = "Take a volume to another target with its identity. Its hosts only pause.")
public final class MoveCommand extends Task {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
            names = "--to",
            paramLabel = "TARGET",
            required = true,
            description = "A target that 'nvmeof target add' has named.")
    String to = "";

    @Option(names = "--pool", description = "Its pool on that target.")
    @Nullable
    String pool;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description = "How long to wait for hosts to connect there, 600 by default.")
    int waitSeconds = 600;

    @Option(
            names = "--force",
            description =
                    "Although it has snapshots, which are deleted. With --abort: without asking the other target.")
    boolean force;

    @Option(names = "--abort", description = "Give up a move that was cut off, and serve the volume where it was.")
    boolean abort;

    @Mixin
    HostPaths.Choice choice = new HostPaths.Choice();

    @Override
    protected void run() {
        Move move = new Move(api(), new Client(namedTargets().get(to)), new ImageName(name, null), terminal());
        if (abort) {
            if (force) {
                move.abandon();
            } else {
                move.abort();
            }
            terminal().result(Node.object().with("volume", name).with("moved", false), name + " stays where it was.");
        } else {
            move.run(pool, choice, Duration.ofSeconds(waitSeconds), force);
            terminal()
                    .result(
                            Node.object()
                                    .with("volume", name)
                                    .with("moved", true)
                                    .with("target", to),
                            name + " has moved to " + to + ".");
        }
    }
}
