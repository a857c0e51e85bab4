package io.nvmeof.cli.command;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "audit", description = "Show who changed what, the newest last.")
public final class AuditCommand extends Task {
    @Parameters(paramLabel = "SUBJECT", arity = "0..1", description = "A part of the object's name.")
    String subject = "";

    @Option(names = "--action", description = "Such as create, update or delete.")
    String action = "";

    @Option(names = "--actor", description = "A token's name, or a file's path.")
    String actor = "";

    @Option(names = "--limit", description = "How many entries, 50 by default.")
    int limit = 50;

    @Option(
            names = "--after",
            paramLabel = "ID",
            description = "The entries that follow this one, in place of the newest.")
    @Nullable
    Long after;

    @Override
    protected void run() {
        Node entries = api().get("/audit?limit=" + limit + "&subject=" + Client.encode(subject) + "&action="
                + Client.encode(action) + "&actor=" + Client.encode(actor) + (after == null ? "" : "&after=" + after));
        terminal()
                .result(
                        entries,
                        "ID TIME ACTOR ADDRESS ACTION KIND SUBJECT DETAILS",
                        entries.list(),
                        entry -> List.of(
                                entry.text("id"),
                                entry.text("time"),
                                entry.text("actor"),
                                entry.text("address"),
                                entry.text("action"),
                                entry.text("kind"),
                                entry.text("subject"),
                                String.join(
                                        "; ",
                                        entry.text("action").equals("update")
                                                ? ApplyCommand.valuesOf(entry)
                                                : entry.texts("options"))));
    }
}
