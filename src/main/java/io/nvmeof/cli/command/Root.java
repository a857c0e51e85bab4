package io.nvmeof.cli.command;

import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The options that every command takes. */
@Command(
        name = "nvmeof",
        synopsisSubcommandLabel = "COMMAND",
        description = "Operates nvmeof-target through its REST API.",
        footer = {
            "",
            "NVMEOF_API_URL and NVMEOF_API_TOKEN lead to a target. On the target's own",
            "machine neither is needed."
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:Done",
            "1:Failed, or a check has found a problem",
            "2:Wrong arguments or a wrong value",
            "3:No such object",
            "4:Refused, as something is in the way",
            "5:The token does not allow it",
            "6:The target does not answer; try again"
        })
public final class Root {
    @Option(
            names = {"-t", "--target"},
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "A target that 'nvmeof target add' has named.")
    @Nullable
    String target;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON, for programs.")
    boolean json;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the release.")
    boolean version;

    final Map<String, String> environment;
    final BooleanSupplier interactive;

    public Root(Map<String, String> environment, BooleanSupplier interactive) {
        this.environment = environment;
        this.interactive = interactive;
    }
}
