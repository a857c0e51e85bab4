package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The label by which a volume on its old target belongs to one move, and to no other.
 *
 * @param id random, and also in the label of the copy
 * @param done whether the new target has taken over, so that the old data is out of date
 */
record MoveClaim(String id, boolean done) {
    static final String LABEL = "nvmeof.io/moving";

    static final String HANDED_OVER = ", handed over";

    private static final String DONE = " done";

    static MoveClaim fresh() {
        return new MoveClaim(UUID.randomUUID().toString(), false);
    }

    static Optional<MoveClaim> on(Node volume) {
        return Optional.of(volume.text("labels", LABEL))
                .filter(text -> !text.isEmpty())
                .map(text -> new MoveClaim(text.replace(DONE, ""), text.endsWith(DONE)));
    }

    /** Refuses if the volume has another claim than the one that is expected. Null stands for none. */
    static void change(Client api, ImageName volume, @Nullable MoveClaim expected, @Nullable MoveClaim next) {
        api.edit(volume.path(), old -> {
            if (!old.exists() || !on(old).equals(Optional.ofNullable(expected))) {
                throw Failure.refused("another move of " + volume + " has come between");
            }
            return old.with(
                    "labels", old.at("labels").with(LABEL, next == null ? null : next.id + (next.done ? DONE : "")));
        });
    }

    MoveClaim asDone() {
        return new MoveClaim(id, true);
    }

    /** What the copy is unfinished by, and what each of its suspensions starts with. */
    String work() {
        return "move " + id;
    }

    boolean hasMade(Node copy) {
        return copy.text("labels", Images.UNFINISHED).equals(work());
    }

    /** Whether a subsystem has the suspension from which only the end of the copy's subsystem leads back. */
    boolean hasHandedOver(Node subsystem) {
        return hasSuspended(subsystem) && subsystem.text("suspendedBy").endsWith(HANDED_OVER);
    }

    boolean hasSuspended(Node subsystem) {
        return subsystem.text("suspendedBy").startsWith(work());
    }
}
