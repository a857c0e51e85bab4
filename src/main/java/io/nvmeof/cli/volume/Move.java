package io.nvmeof.cli.volume;

import static java.util.Objects.requireNonNull;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.output.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One run of a volume's move to another target. All its state is on the two targets, so it can be repeated, also beside an
 * earlier run that has only stalled.
 *
 * <p>The old target is suspended in the name of one run before the copy begins. That run may change the suspension once: to
 * "handed over", after which it enables the new target, or to nothing. Both changes are conditional on the suspension being
 * still its own. So at no moment do both targets take writes.
 */
final class Move {
    private final Client from;
    private final Client to;
    private final ImageName name;
    private final Terminal terminal;
    private final Node volume;
    private final MoveClaim claim;

    /** Null for a volume that is not exported. */
    private final @Nullable MovingSubsystem subsystem;

    private final String ownSuspension;

    /** An interrupt sets it from another thread. */
    private boolean givenUp;

    Move(Client from, Client to, ImageName name, Terminal terminal) {
        this.from = from;
        this.to = to;
        this.name = name;
        this.terminal = terminal;
        volume = from.get(name.path());
        claim = MoveClaim.on(volume).orElseGet(MoveClaim::fresh);
        ownSuspension = claim.work() + ", run " + UUID.randomUUID();
        subsystem = volume.list("status", "usedBy").stream()
                .findFirst()
                .map(user -> new MovingSubsystem(
                        from, to, from.get(Client.path("subsystems", user.text("subsystem"))), terminal))
                .orElse(null);
    }

    void run(@Nullable String pool, HostPaths.Choice choice, Duration patience, boolean dropsSnapshots) {
        if (!claim.done()) {
            // Read first, so that a hand-over by another run after the checks makes this one's changes fail.
            Client.Tagged there = newSubsystem();
            if (MoveClaim.on(volume).isEmpty()) {
                begin(there, pool, dropsSnapshots);
            }
            requireOwnCopy();
            if (!isServed(there)) {
                check(volume, dropsSnapshots)
                        .forEach(host -> terminal.note(host + " has a limit on this target, and none on the other."));
                transfer(there, choice, patience);
            }
            MoveClaim.change(from, name, claim, claim.asDone());
        }
        if (claim.hasMade(to.get(name.path()))) {
            new Images(to, terminal).finish(name);
        }
        if (subsystem != null) {
            if (!isServed(newSubsystem())) {
                throw Failure.refused("the other target does not serve " + name + ", so its old data stays");
            }
            subsystem.closeOldPath(patience);
        }
        from.delete(name.path() + "?force=" + dropsSnapshots)
                .list("kept")
                .forEach(file -> terminal.note(file.text("path") + " stays: " + file.text("reason")));
    }

    private Client.Tagged newSubsystem() {
        return subsystem == null ? Client.Tagged.MISSING : to.find(subsystem.path());
    }

    private List<String> check(Node present, boolean dropsSnapshots) {
        return new MoveChecks(from, to, present, oldSubsystem().object()).run(dropsSnapshots);
    }

    private void begin(Client.Tagged there, @Nullable String pool, boolean dropsSnapshots) {
        Images.requireFinished(volume);
        if (to.find(name.path()).object().exists()) {
            throw Failure.refused("the other target has a volume " + name + " already");
        } else if (there.object().exists()) {
            throw Failure.refused(
                    "the other target has the subsystem " + there.object().text("nqn") + " already");
        } else if (subsystem != null && subsystem.old().is("suspended")) {
            throw Failure.refused("the subsystem of " + name + " is suspended");
        }
        check(volume, dropsSnapshots);
        Node spec = Node.object()
                .with("size", volume.number("status", "sizeBytes"))
                .with("pool", pool)
                .with("blockSize", volume.at("blockSize"))
                .with("preallocate", volume.at("preallocate"))
                .with("labels", volume.at("labels"));
        to.create(name.path(), Images.unfinished(spec, claim.work()));
        try {
            MoveClaim.change(from, name, null, claim);
        } catch (Failure e) {
            if (e.exit() == Failure.Exit.REFUSED) {
                to.delete(name.path());
            }
            throw e;
        }
    }

    private void requireOwnCopy() {
        if (!claim.hasMade(to.find(name.path()).object())) {
            throw Failure.refused(
                    MoveClaim.on(volume).isEmpty()
                            ? "no move of " + name + " is under way"
                            : name + " is on its way to another target than that; finish that move, or abort it");
        }
    }

    /** From then on hosts may have written to the copy, and there is no way back. */
    private boolean isServed(Client.Tagged there) {
        boolean served = subsystem != null && subsystem.isServedBy(there.object());
        if (served && !claim.hasHandedOver(oldSubsystem().object())) {
            throw Failure.refused(
                    "both targets export " + name + ", and not as a move leaves it; remove the one that is not wanted");
        }
        return served;
    }

    private void transfer(Client.Tagged there, HostPaths.Choice choice, Duration patience) {
        // Hosts must not be left waiting by a Ctrl-C.
        Thread onInterrupt = new Thread(this::giveUp);
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        try {
            if (subsystem != null) {
                subsystem.openNewPath(there, choice, patience);
                transferExported(subsystem);
            } else {
                copyData();
                if (!from.get(name.path()).list("status", "usedBy").isEmpty()) {
                    throw Failure.refused(name + " has been exported meanwhile");
                }
            }
        } catch (RuntimeException e) {
            giveUp();
            throw e;
        } finally {
            Runtime.getRuntime().removeShutdownHook(onInterrupt);
        }
    }

    private void transferExported(MovingSubsystem moving) {
        Client.Tagged suspended = pause(moving);
        if (!MovingSubsystem.withoutState(suspended.object()).equals(MovingSubsystem.withoutState(moving.old()))) {
            throw Failure.refused("the subsystem has changed since the move began");
        }
        copyData();
        check(from.get(name.path()), true);
        // It is disabled until it is adopted, since that target may remember this identity with other data.
        Node moved = moving.namespace()
                .without("status")
                .with("backend", Node.object().with("type", "volume").with("volume", name.volume()));
        to.create(moving.namespacePath(), moved.with("enabled", false));
        to.post(moving.namespacePath() + "/adopt");
        Client.Tagged disabled = to.read(moving.namespacePath());
        if (!from.read(moving.path()).tag().equals(suspended.tag())) {
            throw Failure.refused("the subsystem has changed during the copy");
        }
        handOver(moving, suspended);
        to.replace(moving.namespacePath(), disabled, moved);
    }

    private synchronized Client.Tagged pause(MovingSubsystem moving) {
        Client.Tagged now = from.read(moving.path());
        // Another run of this move may have come further meanwhile.
        boolean asAtTheStart =
                now.object().text("suspendedBy").equals(moving.old().text("suspendedBy"));
        boolean own = !now.object().is("suspended") || claim.hasSuspended(now.object());
        if (givenUp
                || !asAtTheStart
                || !own
                || moving.isServedBy(newSubsystem().object())
                || !MoveClaim.on(from.get(name.path())).equals(Optional.of(claim))) {
            throw Failure.refused("the move has been interrupted, or another has come between");
        }
        return moving.suspend(now, ownSuspension);
    }

    private synchronized void handOver(MovingSubsystem moving, Client.Tagged suspended) {
        if (givenUp) {
            throw new Failure(Failure.Exit.FAILED, "interrupted");
        }
        moving.suspend(suspended, ownSuspension + MoveClaim.HANDED_OVER);
    }

    private void copyData() {
        long bytes = from.get(name.path()).number("status", "sizeBytes");
        Client.Tagged copy = to.edit(name.path(), old -> {
            if (!claim.hasMade(old)) {
                throw Failure.refused("the copy has been removed or finished meanwhile");
            }
            return old.with("size", Math.max(bytes, old.number("size")));
        });
        Client.Download data = from.download(name.path() + "/data?format=tar");
        try (InputStream _ = data.bytes()) {
            new Images(to, terminal).upload(name, data, "?format=tar", Map.of("If-Match", copy.tag()));
        } catch (IOException e) {
            throw new Failure(
                    Failure.Exit.UNAVAILABLE,
                    "the data from " + from.endpoint() + " has broken off: " + e.getMessage());
        }
    }

    /** The old target serves again only once the new one certainly cannot. */
    void abort() {
        Client.Tagged there = newSubsystem();
        if (claim.done() || isServed(there)) {
            throw Failure.refused("the other target has " + name + " already; repeat the move to finish it");
        }
        requireOwnCopy();
        Client.Tagged here = oldSubsystem();
        if (there.object().exists()) {
            to.delete(requireNonNull(subsystem).path(), Map.of("If-Match", there.tag()));
        }
        release(here);
        try {
            to.delete(name.path());
        } catch (Failure e) {
            terminal.note("The unfinished copy stays on the other target, so remove it there: " + e.getMessage());
        }
    }

    /** On the operator's word that the new target will never serve. */
    void abandon() {
        if (MoveClaim.on(volume).isEmpty()) {
            throw Failure.refused("no move of " + name + " is under way");
        }
        release(oldSubsystem());
    }

    private Client.Tagged oldSubsystem() {
        return subsystem == null ? Client.Tagged.MISSING : from.read(subsystem.path());
    }

    private void release(Client.Tagged here) {
        if (subsystem != null && claim.hasSuspended(here.object())) {
            subsystem.suspend(here, null);
        }
        MoveClaim.change(from, name, claim, null);
    }

    private synchronized void giveUp() {
        if (givenUp) {
            return;
        }
        givenUp = true;
        String hosts = "Hosts may be waiting.";
        try {
            Client.Tagged now = oldSubsystem();
            if (subsystem != null && now.object().text("suspendedBy").equals(ownSuspension)) {
                // First, so that hosts need not wait for a new target that may be dead.
                now = subsystem.suspend(now, null);
            }
            Node here = now.object();
            if (!here.is("suspended")) {
                hosts = "Hosts go on as before.";
            } else if (claim.hasSuspended(here) && !claim.hasHandedOver(here)) {
                throw Failure.refused("another run has suspended the subsystem");
            }
            abort();
            terminal.note("The move is given up, and " + name + " stays where it was.");
        } catch (Failure e) {
            terminal.note("The move is left half way (" + e.getMessage() + "). " + hosts
                    + " Repeat it, or end it with --abort.");
        }
    }
}
