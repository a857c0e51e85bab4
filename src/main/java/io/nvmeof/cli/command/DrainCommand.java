package io.nvmeof.cli.command;

import io.nvmeof.cli.client.Node;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "drain", description = "Hand the node's work to other paths. Returns once no write is in flight.")
public final class DrainCommand extends Task {
    @Option(names = "--undo", description = "Take the work back.")
    boolean undo;

    @Option(names = "--dry-run", description = "Only list the disks that have no other path.")
    boolean dryRun;

    @Override
    protected void run() {
        if (undo && !dryRun) {
            api().delete("/drain");
        }
        Node drain = undo || dryRun ? api().get("/drain") : api().put("/drain", Node.object());
        terminal().result(drain, () -> {
            terminal().line(drain.is("drained") ? "The node is drained." : "The node is serving.");
            if (!undo && !drain.list("withoutOtherPath").isEmpty()) {
                terminal().line("These disks have no other path, so their hosts wait while it is drained:");
                terminal()
                        .table(
                                "VOLUME NAMESPACE HOSTS",
                                drain.list("withoutOtherPath"),
                                disk -> List.of(
                                        disk.text("volume"),
                                        disk.text("subsystem") + "/" + disk.text("nsid"),
                                        String.join(", ", disk.texts("hosts"))));
            }
        });
    }
}
