package io.nvmeof.cli;

import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.command.ApplyCommand;
import io.nvmeof.cli.command.AuditCommand;
import io.nvmeof.cli.command.DrainCommand;
import io.nvmeof.cli.command.HostCommands;
import io.nvmeof.cli.command.LimitCommand;
import io.nvmeof.cli.command.Root;
import io.nvmeof.cli.command.TargetCommands;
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
import io.nvmeof.cli.volume.RemoveCommand;
import io.nvmeof.cli.volume.RestoreCommand;
import io.nvmeof.cli.volume.SnapshotCommand;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Secrets;
import io.nvmeof.events.LogText;
import java.io.Console;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Where the command line begins. */
public final class Nvmeof {
    /** In the order of the help. */
    private static final List<Class<?>> COMMANDS = List.of(
            ExportCommand.class,
            ListCommand.class,
            StatusCommand.class,
            TopCommand.class,
            WhyCommand.class,
            DoctorCommand.class,
            GrowCommand.class,
            SnapshotCommand.class,
            CloneCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            MoveCommand.class,
            RemoveCommand.class,
            ApplyCommand.class,
            HostCommands.Host.class,
            LimitCommand.class,
            HostCommands.Suspend.class,
            HostCommands.Resume.class,
            DrainCommand.class,
            TokenCommands.class,
            AuditCommand.class,
            TargetCommands.class);

    private static final String COMPLETION = "completion";

    private Nvmeof() {}

    public static void main(String[] arguments) {
        // Converters for types that no option has would each cost a little of the start.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
        Root root = new Root(
                System.getenv(),
                () -> Optional.ofNullable(System.console())
                        .filter(Console::isTerminal)
                        .isPresent());
        System.exit(run(
                root,
                new PrintWriter(System.out, false, StandardCharsets.UTF_8),
                new PrintWriter(System.err, true, StandardCharsets.UTF_8),
                arguments));
    }

    /** Returns the exit status. */
    private static int run(Root root, PrintWriter out, PrintWriter err, String... arguments) {
        CommandLine line = new CommandLine(root);
        addCommands(line, List.of(arguments));
        line.getCommandSpec().version("nvmeof " + Nvmeof.class.getPackage().getImplementationVersion());
        int status = line.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((problem, _) -> refuse(problem, err))
                .setExecutionExceptionHandler((problem, _, _) -> fail(problem, err))
                .execute(arguments);
        // A token or a list that did not reach its file must not pass for done.
        return out.checkError() && status == 0 ? Failure.Exit.FAILED.code : status;
    }

    /** Reading all commands' options takes longer than most commands do, so only those that are named are read. */
    private static void addCommands(CommandLine line, List<String> arguments) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> arguments.contains(
                        type.getAnnotation(CommandLine.Command.class).name()))
                .toList();
        if (named.isEmpty() || arguments.contains(COMPLETION)) {
            COMMANDS.forEach(line::addSubcommand);
            CommandLine completion = new CommandLine(new AutoComplete.GenerateCompletion());
            completion
                    .getCommandSpec()
                    .mixinStandardHelpOptions(false)
                    .usageMessage()
                    .description("Print the completion script for bash and zsh: source <(nvmeof completion)");
            line.addSubcommand(COMPLETION, completion);
        } else {
            named.forEach(line::addSubcommand);
        }
    }

    private static int refuse(CommandLine.ParameterException problem, PrintWriter err) {
        CommandLine command = problem.getCommandLine();
        if (problem instanceof CommandLine.UnmatchedArgumentException unknown) {
            // What follows an unknown option may be a secret.
            say(err, "'" + unknown.getUnmatched().getFirst().replaceFirst("(?s)=.*", "") + "' is not known here");
            unknown.printSuggestions(err);
        } else {
            say(err, String.valueOf(problem.getMessage()));
        }
        if (command.getSubcommands().isEmpty()) {
            err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        } else {
            command.usage(err);
        }
        return Failure.Exit.USAGE.code;
    }

    private static int fail(Exception problem, PrintWriter err) {
        boolean foreseen = problem instanceof Failure || problem instanceof ConfigException;
        say(err, foreseen ? String.valueOf(problem.getMessage()) : "failed unexpectedly: " + problem);
        return switch (problem) {
            case Failure failure -> failure.exit().code;
            case ConfigException _ -> Failure.Exit.USAGE.code;
            default -> Failure.Exit.FAILED.code;
        };
    }

    private static void say(PrintWriter err, String message) {
        err.println("nvmeof: " + LogText.escape(Secrets.withoutKeys(message)));
    }
}
