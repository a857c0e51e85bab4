package io.nvmeof.pool;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** What a piece of work has open, to be let go of in the reverse order. One thread at a time may use it. */
final class Holdings implements AutoCloseable {
    private final Deque<Runnable> releases = new ArrayDeque<>();

    void add(Runnable release) {
        releases.push(release);
    }

    /** Runs the opening step, and lets go of everything if that fails. */
    <T> T orClose(Supplier<T> opening) {
        try {
            return opening.get();
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }
}
