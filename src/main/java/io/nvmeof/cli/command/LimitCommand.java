package io.nvmeof.cli.command;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.output.Units;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "limit", description = "Limit the IOPS and the bytes of a host or a volume.")
public final class LimitCommand extends Task {
    @Parameters(paramLabel = "NAME", arity = "0..1", description = "An exported volume.")
    @Nullable
    String volume;

    @Option(names = "--host", paramLabel = "HOST-NQN", description = "A host, over all its disks.")
    @Nullable
    String host;

    @Option(names = "--iops", description = "Commands in a second, or none.")
    @Nullable
    String iops;

    @Option(names = "--bytes", paramLabel = "SIZE", description = "Bytes in a second, such as 100MiB, or none.")
    @Nullable
    String bytes;

    @Override
    protected void run() {
        if (iops == null && bytes == null) {
            throw Failure.usage("state --iops, --bytes or both");
        } else if (host != null && volume == null) {
            HostCommands.edit(this, host, this::limited);
        } else if (volume != null && host == null) {
            limitVolume(volume);
        } else {
            throw Failure.usage("name either a volume, or a host with --host");
        }
    }

    private void limitVolume(String name) {
        List<Node> namespaces = api().get(Client.path("volumes", name)).list("status", "usedBy").stream()
                .map(user -> api().edit(
                                Client.path("subsystems", user.text("subsystem"), "namespaces", user.text("nsid")),
                                this::limited)
                        .object())
                .toList();
        if (namespaces.isEmpty()) {
            throw Failure.refused(name + " is not exported, and a limit belongs to its namespace");
        }
        String limits = Units.limits(namespaces.getFirst().at("limits"));
        terminal()
                .result(
                        Node.of(namespaces),
                        name + (limits.isEmpty() ? " has no limit." : " is limited to " + limits + "."));
    }

    private Node limited(Node object) {
        return object.with("limits", with(with(object.at("limits"), "iops", iops), "bytesPerSecond", bytes));
    }

    private static Node with(Node limits, String field, @Nullable String value) {
        return value == null ? limits : limits.with(field, value.equalsIgnoreCase("none") ? null : value);
    }
}
