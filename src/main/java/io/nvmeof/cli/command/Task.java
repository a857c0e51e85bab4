package io.nvmeof.cli.command;

import static java.util.Objects.requireNonNull;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.DefaultTarget;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.NamedTargets;
import io.nvmeof.cli.output.Terminal;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has: its target and its terminal. */
public abstract class Task implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    private @Nullable Client client;
    private int exitCode;

    /** Throws {@link Failure} if it cannot go on. */
    protected abstract void run();

    @Override
    public final Integer call() {
        run();
        return exitCode;
    }

    /** For a check that has run to its end, and has found something. */
    protected final void reportProblem() {
        exitCode = Failure.Exit.FAILED.code;
    }

    private Root root() {
        return (Root) requireNonNull(spec).root().userObject();
    }

    protected final NamedTargets namedTargets() {
        return NamedTargets.ofUser(root().environment);
    }

    public final Client api() {
        if (client == null) {
            String name = root().target;
            client = new Client(
                    name == null
                            ? new DefaultTarget(root().environment, DefaultTarget.SERVICE_SETTINGS).find()
                            : namedTargets().get(name));
        }
        return client;
    }

    public final Terminal terminal() {
        CommandLine line = requireNonNull(spec).commandLine();
        return new Terminal(
                line.getOut(), line.getErr(), root().json, root().interactive.getAsBoolean());
    }

    public static void sleep(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure(Failure.Exit.FAILED, "interrupted");
        }
    }
}
