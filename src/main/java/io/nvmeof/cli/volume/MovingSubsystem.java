package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Terminal;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The subsystem of a volume that moves, on both targets, with its hosts.
 *
 * @param old as it was on the old target when this run began
 */
record MovingSubsystem(Client from, Client to, Node old, Terminal terminal) {
    private static final Duration POLL = Duration.ofMillis(500);

    /** From a host's last question about a disk until it has joined the new path to it. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    /** A host refuses two controllers of one subsystem with the same id, so each target gets a range of this many. */
    private static final int CONTROLLER_IDS = 4094;

    private static final int ID_RANGES = 16;

    String path() {
        return Client.path("subsystems", old.text("nqn"));
    }

    Node namespace() {
        return old.list("namespaces").getFirst();
    }

    String namespacePath() {
        return path() + Client.path("namespaces", namespace().text("nsid"));
    }

    /** Whether a subsystem on the new target has the disk enabled. */
    boolean isServedBy(Node there) {
        return there.list("namespaces").stream()
                .anyMatch(disk -> disk.is("enabled")
                        && disk.text("uuid").equals(namespace().text("uuid")));
    }

    /** What of a subsystem goes to the other target. */
    static Node withoutState(Node whole) {
        return whole.without("status")
                .without("suspended")
                .without("suspendedBy")
                .without("controllerIdMin")
                .without("controllerIdMax")
                .with(
                        "namespaces",
                        whole.list("namespaces").stream()
                                .map(each -> each.without("status"))
                                .toList())
                .with(
                        "hosts",
                        whole.list("hosts").stream()
                                .map(host -> host.text("hostNqn"))
                                .toList());
    }

    /**
     * Gives the new target the subsystem with today's hosts and no disk, and returns once they are connected there. They get
     * their keys from that target's own records.
     *
     * @param there what an earlier run has left, if any
     */
    void openNewPath(Client.Tagged there, HostPaths.Choice choice, Duration patience) {
        HostPaths paths = new HostPaths(to, terminal);
        List<Node> listeners = paths.listenersOf(old, choice);
        long range = there.object().exists() ? rangeOf(there.object().number("controllerIdMin")) : divideIds();
        to.replace(path(), there, withIds(withoutState(old).with("namespaces", List.of()), range));
        if (!awaitHosts(_ -> true, Duration.ZERO)) {
            List<String> commands = paths.commands(listeners, choice, old.text("nqn"), null);
            terminal.note(
                    "Waiting for " + String.join(", ", hostsOn(from, _ -> true)) + ". On each of these hosts, run:");
            commands.forEach(terminal::note);
            if (!awaitHosts(_ -> true, patience)) {
                throw new Failure(
                        Failure.Exit.FAILED,
                        "not every host has connected to the other target in " + patience.toSeconds() + " s");
            }
        }
    }

    /** Keeps the old target to one free range, and returns another. */
    private long divideIds() {
        Set<Long> busy = connectionsOn(from).stream()
                .map(connection -> rangeOf(connection.number("controllerId")))
                .collect(Collectors.toSet());
        long[] free = LongStream.range(0, ID_RANGES)
                .filter(range -> !busy.contains(range))
                .toArray();
        if (free.length < 2) {
            throw Failure.refused("the subsystem's controllers leave no range of ids free for the other target");
        }
        from.edit(path(), now -> withIds(Client.existing(now), free[1]));
        return free[0];
    }

    private static long rangeOf(long controllerId) {
        return (controllerId - 1) / CONTROLLER_IDS;
    }

    private static Node withIds(Node subsystem, long range) {
        return subsystem
                .with("controllerIdMin", range * CONTROLLER_IDS + 1)
                .with("controllerIdMax", (range + 1) * CONTROLLER_IDS);
    }

    /**
     * Changes the old target's suspension, but only if the subsystem is still as it was read.
     *
     * @param reason null to end it
     */
    Client.Tagged suspend(Client.Tagged read, @Nullable String reason) {
        Node own = Client.existing(read.object())
                .without("status")
                .without("namespaces")
                .without("hosts");
        return from.replace(path(), read, own.with("suspended", reason != null).with("suspendedBy", reason));
    }

    /** A host that lost its only path to the disk would delete the disk. */
    void closeOldPath(Duration patience) {
        if (!awaitHosts(connection -> connection.number("identifiedNamespaces") > 0, patience)) {
            throw new Failure(
                    Failure.Exit.FAILED,
                    "the other target now serves the disk, but not every host has found it there; connect them, and repeat this command");
        }
        if (!connectionsOn(from).isEmpty()) {
            Task.sleep(SETTLING);
        }
        from.delete(path());
    }

    private List<Node> connectionsOn(Client api) {
        return api.get("/connections").list().stream()
                .filter(connection -> connection.text("subsystemNqn").equals(old.text("nqn")))
                .toList();
    }

    private List<String> hostsOn(Client api, Predicate<Node> chosen) {
        return connectionsOn(api).stream()
                .filter(chosen)
                .map(connection -> connection.text("hostNqn"))
                .filter(host -> namespace().admits("hosts", host))
                .distinct()
                .toList();
    }

    /** Returns whether each host of the old target has such a connection to the new one. */
    private boolean awaitHosts(Predicate<Node> chosen, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (!hostsOn(to, chosen).containsAll(hostsOn(from, _ -> true))) {
            if (System.nanoTime() - deadline >= 0) {
                return false;
            }
            Task.sleep(POLL);
        }
        return true;
    }
}
