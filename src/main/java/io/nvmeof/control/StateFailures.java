package io.nvmeof.control;

import io.nvmeof.config.field.IoErrors;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Tells the operator of writes to the state folder that fail. Not each of them has a client to be told. */
@Singleton
public final class StateFailures {
    /** A write that is tried again every second must not push all else out of the history. */
    private static final Duration BETWEEN_EVENTS = Duration.ofSeconds(10);

    private final EventSink events;

    private long count;
    private long lastEventNanos;

    StateFailures(EventSink events) {
        this.events = events;
    }

    public synchronized void add(Path file, IOException failure) {
        long now = System.nanoTime();
        if (count++ == 0 || now - lastEventNanos >= BETWEEN_EVENTS.toNanos()) {
            lastEventNanos = now;
            events.emit(new Event(EventType.STATE_NOT_STORED, file.toString(), IoErrors.reason(failure)));
        }
    }

    public synchronized long count() {
        return count;
    }
}
