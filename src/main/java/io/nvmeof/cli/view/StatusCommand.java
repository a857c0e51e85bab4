package io.nvmeof.cli.view;

import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Terminal;
import io.nvmeof.cli.output.Units;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Show the target's listeners and pools, and what each host has done.")
public final class StatusCommand extends Task {
    @Override
    protected void run() {
        Disks disks = Disks.of(api());
        Node status = Node.object()
                .with("url", api().endpoint().url())
                .with("version", api().get("/version").text("version"))
                .with("drainedSince", api().get("/drain").at("since"))
                .with("listeners", api().get("/listeners"))
                .with("pools", api().get("/pools"))
                .with(
                        "unavailable",
                        disks.rows().stream()
                                .filter(disk -> disk.text("state").equals("unavailable"))
                                .toList())
                .with("hosts", disks.uses(List.of()));
        terminal().result(status, () -> show(status, terminal()));
    }

    private static void show(Node status, Terminal out) {
        out.line("nvmeof-target " + status.text("version") + " at " + status.text("url")
                + (status.at("drainedSince").exists() ? ", drained since " + status.text("drainedSince") : ""));
        status.list("unavailable")
                .forEach(disk -> out.line(disk.text("name") + " is unavailable: " + disk.text("reason")));
        out.line("");
        out.table(
                "LISTENER TRANSPORT ADDRESS PORT STATE CONNECTIONS REASON",
                status.list("listeners"),
                listener -> List.of(
                        listener.text("name"),
                        listener.text("transport"),
                        listener.text("address"),
                        listener.text("port"),
                        listener.text("status", "state"),
                        listener.text("status", "connections"),
                        listener.text("status", "reason")));
        out.line("");
        out.table(
                "POOL STATE VOLUMES PROVISIONED FREE CAPACITY",
                status.list("pools"),
                pool -> List.of(
                        pool.text("name"),
                        pool.text("status", "state"),
                        pool.text("status", "volumes"),
                        sizeOf(pool, "provisionedBytes"),
                        sizeOf(pool, "freeBytes"),
                        sizeOf(pool, "capacityBytes")));
        out.line("");
        out.table(
                "HOST PATHS COMMANDS READ WRITTEN ERRORS DISKS",
                status.list("hosts"),
                use -> List.of(
                        use.text("host"),
                        use.text("paths"),
                        use.text("commands"),
                        Units.bytes(use.number("readBytes")),
                        Units.bytes(use.number("writtenBytes")),
                        use.text("errors"),
                        String.join(", ", use.texts("disks"))));
    }

    private static String sizeOf(Node pool, String field) {
        return pool.at("status", field).exists() ? Units.bytes(pool.number("status", field)) : "";
    }
}
