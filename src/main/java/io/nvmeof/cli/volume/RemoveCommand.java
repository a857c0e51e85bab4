package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rm", description = "Delete a volume with its data and its exports, or a snapshot.")
public final class RemoveCommand extends Task {
    @Parameters(paramLabel = "NAME[@SNAPSHOT]")
    String name = "";

    @Option(names = "--force", description = "Although a host is using it, or it has snapshots.")
    boolean force;

    @Override
    protected void run() {
        ImageName image = ImageName.parse(name);
        Node present = api().get(image.path());
        if (!force && !present.list("snapshots").isEmpty()) {
            throw Failure.refused(name + " has snapshots; add --force to delete them too");
        } else if (present.at("status", "file").exists()) {
            throw Failure.refused(
                    name + " is defined by the file " + present.text("status", "file") + "; change it there");
        }
        present.list("status", "usedBy").forEach(this::unexport);
        List<Node> kept = api().delete(image.path() + (force && image.snapshot() == null ? "?force=true" : ""))
                .list("kept");
        kept.forEach(file -> terminal().note(file.text("path") + " stays: " + file.text("reason")));
        terminal().result(Node.object().with("deleted", name).with("kept", kept), name + " is deleted.");
    }

    /** A purge deletes no volume, but it has the target check that no host is using the namespace. */
    private void unexport(Node user) {
        String path = Client.path("subsystems", user.text("subsystem"));
        Client.Tagged subsystem = api().read(path);
        String query = "?purge=true&force=" + force;
        boolean madeForIt = user.text("subsystem").startsWith(ExportCommand.NQN_PREFIX)
                && subsystem.object().list("namespaces").size() == 1;
        api().delete(
                        (madeForIt ? path : path + Client.path("namespaces", user.text("nsid"))) + query,
                        madeForIt ? Map.of("If-Match", subsystem.tag()) : Map.of());
    }
}
