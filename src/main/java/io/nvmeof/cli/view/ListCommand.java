package io.nvmeof.cli.view;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Units;
import io.nvmeof.cli.volume.Images;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "ls", description = "List the disks with the hosts that use them, or a volume's snapshots.")
public final class ListCommand extends Task {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "The volume whose snapshots to list.")
    @Nullable
    String name;

    @Override
    protected void run() {
        if (name != null) {
            listSnapshots(name);
            return;
        }
        List<Node> rows = new ArrayList<>(Disks.of(api()).rows());
        for (Node volume : api().get("/volumes").list()) {
            if (volume.list("status", "usedBy").isEmpty()) {
                String state = volume.at("labels", Images.UNFINISHED).exists()
                        ? "unfinished"
                        : volume.text("status", "state").replace("ready", "unexported");
                rows.add(Node.object()
                        .with("name", volume.text("name"))
                        .with("sizeBytes", volume.number("status", "sizeBytes"))
                        .with("state", state)
                        .with("hosts", List.of()));
            }
        }
        rows.sort(Comparator.comparing(row -> row.text("name")));
        terminal()
                .result(
                        Node.of(rows),
                        "NAME SIZE STATE LIMITS NAMESPACE HOSTS",
                        rows,
                        row -> List.of(
                                row.text("name"),
                                Units.bytes(row.number("sizeBytes")),
                                row.text("state"),
                                Units.limits(row.at("limits")),
                                row.at("nsid").exists() ? row.text("subsystem") + "/" + row.text("nsid") : "",
                                String.join(", ", row.texts("hosts"))));
    }

    private void listSnapshots(String volume) {
        Node snapshots = api().get(Client.path("volumes", volume, "snapshots"));
        terminal()
                .result(
                        snapshots,
                        "SNAPSHOT SIZE STATE",
                        snapshots.list(),
                        snapshot -> List.of(
                                volume + "@" + snapshot.text("name"),
                                Units.bytes(snapshot.number("status", "sizeBytes")),
                                snapshot.text("status", "state")));
    }
}
