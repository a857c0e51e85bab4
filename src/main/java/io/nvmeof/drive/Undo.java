package io.nvmeof.drive;

import static io.nvmeof.config.field.ConfigException.unavailable;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** What takes back the work of a change that is refused. Any thread. */
final class Undo {
    private final Deque<Runnable> actions = new ArrayDeque<>();
    private boolean aborted;

    /** A call that was given up on may still finish, and then takes back its own work. */
    void add(Runnable action) {
        synchronized (this) {
            if (!aborted) {
                actions.push(action);
                return;
            }
        }
        action.run();
        throw unavailable("the change was given up");
    }

    /** Returns whether there is anything to {@link #run}. */
    synchronized boolean giveUp() {
        aborted = true;
        return !actions.isEmpty();
    }

    /** Runs every action, the newest first. May hang with the disk. */
    void run() {
        List<Runnable> due;
        synchronized (this) {
            aborted = true;
            due = List.copyOf(actions);
            actions.clear();
        }
        RuntimeException failure = null;
        for (Runnable action : due) {
            try {
                action.run();
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
