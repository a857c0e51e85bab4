package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One volume's way to another target. The old target is suspended, durably, before the copy begins, and the new one is
 * enabled only once the copy is whole, so at no moment do both take writes. All its state is on the two targets, so a move
 * that is cut off can be repeated.
 */
final class Move {
    private static final Duration POLL = Duration.ofMillis(500);

    /** From a host's last question about a disk until it has joined the new path to it. */
    private static final Duration SETTLING = Duration.ofSeconds(2);

    /** A host refuses two controllers of one subsystem with the same id, so each target gets a range of this many. */
    private static final int CONTROLLER_IDS = 4094;

    private static final int ID_RANGES = 16;

    /** Of this run. An interrupt reads and ends it from another thread. */
    private enum Stage {
        PREPARING,
        PAUSED,
        HANDING_OVER,
        GIVEN_UP
    }

    private final Client from;
    private final Client to;
    private final ImageName name;
    private final Terminal terminal;
    private final Node volume;

    /** As they were on the old target. Both are missing for a volume that is not exported. */
    private final Node subsystem;

    private final Node namespace;

    /** Marks the new volume as this very move's, so that no other volume of that name is overwritten or taken for the copy. */
    private final String work;

    private Stage stage = Stage.PREPARING;

    Move(Client from, Client to, ImageName name, Terminal terminal) {
        this.from = from;
        this.to = to;
        this.name = name;
        this.terminal = terminal;
        work = "move from " + from.endpoint().url();
        Node here = from.find(name.path()).object();
        // The last step comes after the old volume has gone.
        volume = here.exists() || !isMoveFrom(to.find(name.path()).object())
                ? Images.requireFinished(from.get(name.path()))
                : Node.NOTHING;
        subsystem = volume.list("status", "usedBy").stream()
                .findFirst()
                .map(user -> from.get(Client.path("subsystems", user.text("subsystem"))))
                .orElse(Node.NOTHING);
        namespace = subsystem.list("namespaces").stream().findFirst().orElse(Node.NOTHING);
    }

    private boolean isMoveFrom(Node copy) {
        return copy.text("labels", Images.UNFINISHED).equals(work);
    }

    private String subsystemPath() {
        return Client.path("subsystems", subsystem.text("nqn"));
    }

    private String namespacePath() {
        return subsystemPath() + Client.path("namespaces", namespace.text("nsid"));
    }

    void run(@Nullable String pool, HostPaths.Choice choice, Duration patience, boolean dropsSnapshots) {
        Node copy = ownCopy();
        if (!isServed(copy) && volume.exists()) {
            new MoveChecks(from, to, volume, subsystem).run(dropsSnapshots);
            if (!copy.exists()) {
                begin(pool);
            }
            transfer(choice, patience);
        }
        if (subsystem.exists()) {
            retireOldPath(patience);
        }
        from.delete(name.path() + "?force=" + dropsSnapshots)
                .list("kept")
                .forEach(file -> terminal.note(file.text("path") + " stays: " + file.text("reason")));
        new Images(to, terminal).finish(name);
    }

    private Node ownCopy() {
        Node copy = to.find(name.path()).object();
        if (copy.exists() && !isMoveFrom(copy)) {
            throw Failure.refused("the other target has a volume " + name + " already");
        }
        return copy;
    }

    /** From then on hosts may have written to the copy, and there is no way back. */
    private boolean isServed(Node copy) {
        boolean served = copy.list("status", "usedBy").stream().anyMatch(user -> user.is("enabled"));
        if (served
                && subsystem.exists()
                && !(from.get(subsystemPath()).is("suspended")
                        && to.get(namespacePath()).text("uuid").equals(namespace.text("uuid")))) {
            throw Failure.refused(
                    "both targets export " + name + ", and not as a move leaves it; remove the one that is not wanted");
        }
        return served;
    }

    private void begin(@Nullable String pool) {
        if (subsystem.is("suspended")) {
            throw Failure.refused(
                    name + " is suspended, perhaps by a move to a third target; finish or abort that first");
        } else if (subsystem.exists() && to.find(subsystemPath()).object().exists()) {
            throw Failure.refused("the other target has the subsystem " + subsystem.text("nqn") + " already");
        }
        Node spec = Node.object()
                .with("size", volume.number("status", "sizeBytes"))
                .with("pool", pool)
                .with("blockSize", volume.at("blockSize"))
                .with("preallocate", volume.at("preallocate"))
                .with("labels", volume.at("labels"));
        to.create(name.path(), Images.unfinished(spec, work));
    }

    private void transfer(HostPaths.Choice choice, Duration patience) {
        // Hosts must not be left waiting by a Ctrl-C.
        Thread onInterrupt = new Thread(this::abortIfPossible);
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        try {
            if (subsystem.exists()) {
                transferExported(choice, patience);
            } else {
                copyData();
                if (!from.get(name.path()).list("status", "usedBy").isEmpty()) {
                    throw Failure.refused(name + " has been exported meanwhile");
                }
            }
        } catch (RuntimeException e) {
            abortIfPossible();
            throw e;
        } finally {
            Runtime.getRuntime().removeShutdownHook(onInterrupt);
        }
    }

    private void transferExported(HostPaths.Choice choice, Duration patience) {
        HostPaths paths = new HostPaths(to, terminal);
        List<String> commands = paths.commands(
                paths.listeners(choice).stream()
                        .filter(listener -> subsystem.admits("listeners", listener.text("name")))
                        .toList(),
                choice,
                subsystem.text("nqn"),
                null);
        openNewPath();
        if (!awaitHosts(_ -> true, Duration.ZERO)) {
            terminal.note(
                    "Waiting for " + String.join(", ", hostsOn(from, _ -> true)) + ". On each of these hosts, run:");
            commands.forEach(terminal::note);
            if (!awaitHosts(_ -> true, patience)) {
                throw new Failure(
                        Failure.Exit.FAILED,
                        "not every host has connected to the other target in " + patience.toSeconds() + " s");
            }
        }
        Client.Tagged paused = pause();
        new MoveChecks(from, to, from.get(name.path()), paused.object()).run(true);
        if (!withoutState(paused.object()).equals(withoutState(subsystem))) {
            throw Failure.refused("the subsystem has changed since the move began");
        }
        copyData();
        // It is disabled until it is adopted, since that target may remember this identity with other data.
        Node backend = Node.object().with("type", "volume").with("volume", name.volume());
        Node moved = namespace.without("status").with("backend", backend);
        to.put(namespacePath(), moved.with("enabled", false));
        to.post(namespacePath() + "/adopt");
        if (!from.read(subsystemPath()).tag().equals(paused.tag())) {
            throw Failure.refused("the subsystem has changed during the copy");
        }
        enter(Stage.HANDING_OVER);
        to.put(namespacePath(), moved);
    }

    private synchronized Client.Tagged pause() {
        enter(Stage.PAUSED);
        return suspend(true);
    }

    private Client.Tagged suspend(boolean suspended) {
        return from.edit(subsystemPath(), old -> existing(old).with("suspended", suspended));
    }

    private synchronized void enter(Stage next) {
        if (stage == Stage.GIVEN_UP) {
            throw new Failure(Failure.Exit.FAILED, "interrupted");
        }
        stage = next;
    }

    private static Node existing(Node object) {
        if (!object.exists()) {
            throw Failure.refused("a part of the move has been deleted meanwhile");
        }
        return object;
    }

    /** What of a subsystem goes to the other target. */
    private static Node withoutState(Node whole) {
        return whole.without("status")
                .without("suspended")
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

    /** The subsystem with no disk yet. Its hosts get their keys from that target's own records. */
    private void openNewPath() {
        if (to.find(subsystemPath()).object().exists()) {
            return;
        }
        Set<Long> busy = connectionsOn(from).stream()
                .map(connection -> (connection.number("controllerId") - 1) / CONTROLLER_IDS)
                .collect(Collectors.toSet());
        long[] free = LongStream.range(0, ID_RANGES)
                .filter(range -> !busy.contains(range))
                .toArray();
        if (free.length < 2) {
            throw Failure.refused("the subsystem's controllers leave no range of ids free for the other target");
        }
        from.edit(subsystemPath(), old -> withIds(existing(old), free[1]));
        to.create(subsystemPath(), withIds(withoutState(subsystem).without("namespaces"), free[0]));
    }

    private static Node withIds(Node subsystem, long range) {
        return subsystem
                .with("controllerIdMin", range * CONTROLLER_IDS + 1)
                .with("controllerIdMax", (range + 1) * CONTROLLER_IDS);
    }

    private void copyData() {
        long bytes = from.get(name.path()).number("status", "sizeBytes");
        to.edit(name.path(), old -> existing(old).with("size", Math.max(bytes, old.number("size"))));
        Client.Download data = from.download(name.path() + "/data?format=tar");
        try (InputStream _ = data.bytes()) {
            new Images(to, terminal).upload(name, data, true);
        } catch (IOException e) {
            throw new Failure(
                    Failure.Exit.UNAVAILABLE,
                    "the data from " + from.endpoint() + " has broken off: " + e.getMessage());
        }
    }

    /** A host that lost its only path to the disk would delete the disk. */
    private void retireOldPath(Duration patience) {
        if (!awaitHosts(connection -> connection.number("identifiedNamespaces") > 0, patience)) {
            throw new Failure(
                    Failure.Exit.FAILED,
                    "the other target now serves " + name
                            + ", but not every host has found it there; connect them, and repeat this command");
        }
        if (!connectionsOn(from).isEmpty()) {
            Task.sleep(SETTLING);
        }
        from.delete(subsystemPath());
    }

    private List<Node> connectionsOn(Client api) {
        return api.get("/connections").list().stream()
                .filter(connection -> connection.text("subsystemNqn").equals(subsystem.text("nqn")))
                .toList();
    }

    private List<String> hostsOn(Client api, Predicate<Node> chosen) {
        return connectionsOn(api).stream()
                .filter(chosen)
                .map(connection -> connection.text("hostNqn"))
                .filter(host -> namespace.admits("hosts", host))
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

    /** The old target serves again only once the new one certainly cannot. */
    synchronized void abort() {
        Client.Tagged there = subsystem.exists() ? to.find(subsystemPath()) : new Client.Tagged(Node.NOTHING, "");
        Node copy = ownCopy();
        if (!copy.exists()) {
            throw Failure.refused("no move of " + name + " to that target is under way");
        } else if (isServed(copy) || !volume.exists()) {
            throw Failure.refused("the other target has " + name + " already; repeat the move to finish it");
        }
        if (there.object().exists()) {
            to.delete(subsystemPath(), Map.of("If-Match", there.tag()));
        }
        if (subsystem.exists()) {
            suspend(false);
        }
        to.delete(name.path());
    }

    private synchronized void abortIfPossible() {
        Stage reached = stage;
        stage = Stage.GIVEN_UP;
        boolean serving = reached == Stage.PREPARING && !subsystem.is("suspended");
        try {
            if (reached == Stage.GIVEN_UP) {
                return;
            }
            if (reached == Stage.PAUSED) {
                // The new target was never told to serve, so hosts need not wait for one that may be dead.
                suspend(false);
                serving = true;
            }
            abort();
            terminal.note("The move is given up, and " + name + " stays where it was.");
        } catch (Failure e) {
            terminal.note("The move is left half way (" + e.getMessage() + "). "
                    + (serving ? "Hosts go on as before. " : "Hosts may be waiting. ")
                    + "Repeat it, or end it with --abort.");
        }
    }
}
