package io.nvmeof.cli.command;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.client.SecretFiles;
import io.nvmeof.cli.output.Terminal;
import io.nvmeof.cli.output.Units;
import io.nvmeof.config.field.Fields;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What holds for a host in every subsystem: its keys, its groups and its suspension. */
public final class HostCommands {
    private HostCommands() {}

    private static void show(Node result, List<Node> hosts, Terminal out) {
        out.result(
                result,
                "HOST CONNECTIONS STATE KEY GROUPS LIMITS",
                hosts,
                host -> List.of(
                        host.text("hostNqn"),
                        host.text("status", "connections"),
                        host.is("suspended") ? "suspended" : "active",
                        host.is("status", "hasKey") ? "yes" : "no",
                        String.join(",", host.texts("groups")),
                        Units.limits(host.at("limits"))));
    }

    static void edit(Task task, String hostNqn, UnaryOperator<Node> change) {
        Node host = task.api()
                .edit(Client.path("hosts", Fields.trim(hostNqn)), change)
                .object();
        show(host, List.of(host), task.terminal());
        if (host.number("status", "connections") == 0
                && (host.is("suspended") || host.at("limits").exists())) {
            task.terminal().note("No host of exactly this NQN is connected. nvmeof top shows those that are.");
        }
    }

    @Command(
            name = "host",
            description = "Give a host its keys and groups, once for all subsystems, or list the hosts.")
    public static final class Host extends Task {
        @Parameters(paramLabel = "HOST-NQN", arity = "0..1")
        @Nullable
        String hostNqn;

        @Option(names = "--groups", paramLabel = "A,B", description = "All its groups, or '' for none.")
        @Nullable
        String groups;

        @Option(
                names = "--key-file",
                paramLabel = "FILE",
                description = "Its key, as nvme gen-dhchap-key prints it; - for the standard input.")
        @Nullable
        Path keyFile;

        @Option(
                names = "--controller-key-file",
                paramLabel = "FILE",
                description = "The target's key, for two-way authentication.")
        @Nullable
        Path controllerKeyFile;

        @Option(names = "--rm", description = "Forget its keys, groups, limits and suspension.")
        boolean remove;

        @Override
        protected void run() {
            boolean changes = groups != null || keyFile != null || controllerKeyFile != null;
            if ((hostNqn == null && (changes || remove)) || (changes && remove)) {
                throw Failure.usage("name a host, and either change it or remove it");
            } else if (hostNqn == null) {
                Node all = api().get("/hosts");
                show(all, all.list(), terminal());
            } else if (changes) {
                String key = keyFile == null ? null : SecretFiles.read(keyFile);
                String controllerKey = controllerKeyFile == null ? null : SecretFiles.read(controllerKeyFile);
                edit(
                        this,
                        hostNqn,
                        old -> withGroups(old).with("dhchapKey", key).with("dhchapControllerKey", controllerKey));
            } else {
                Node host = api().get(Client.path("hosts", hostNqn));
                if (remove) {
                    api().delete(Client.path("hosts", hostNqn));
                    terminal()
                            .result(
                                    Node.object().with("deleted", hostNqn),
                                    hostNqn + " is forgotten. Subsystems that name it still allow it.");
                } else {
                    show(host, List.of(host), terminal());
                }
            }
        }

        private Node withGroups(Node host) {
            return groups == null
                    ? host
                    : host.with(
                            "groups",
                            Stream.of(groups.split(","))
                                    .map(Fields::trim)
                                    .filter(group -> !group.isEmpty())
                                    .toList());
        }
    }

    @Command(
            name = "suspend",
            description = "Make a host's I/O wait, with no error. Returns once it has no write in flight.")
    public static final class Suspend extends Task {
        @Parameters(paramLabel = "HOST-NQN")
        String hostNqn = "";

        @Override
        protected void run() {
            edit(this, hostNqn, old -> old.with("suspended", true));
        }
    }

    @Command(name = "resume", description = "Let a suspended host go on.")
    public static final class Resume extends Task {
        @Parameters(paramLabel = "HOST-NQN")
        String hostNqn = "";

        @Override
        protected void run() {
            edit(
                    this,
                    hostNqn,
                    old -> (old.exists() ? old : api().get(Client.path("hosts", hostNqn))).with("suspended", false));
        }
    }
}
