package io.nvmeof.control;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Queue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;

/** Recent events. A sender only appends; the log and each stream read at their own pace, and lose what ages out. */
@Singleton
public final class EventHistory implements EventSink {
    /** How many are kept of failed connects, of what connected hosts do, and of all else, so that no host can push the rest out. */
    public static final int CAPACITY = 4096;

    public record Entry(long id, Instant time, Event event) {}

    private final ConcurrentSkipListMap<Long, Entry> entries = new ConcurrentSkipListMap<>();
    private final Queue<Long> refusals = new ArrayDeque<>();
    private final Queue<Long> controllers = new ArrayDeque<>();
    private final Queue<Long> others = new ArrayDeque<>();
    private final AtomicLongArray counts = new AtomicLongArray(EventType.values().length);
    private final Semaphore arrivals = new Semaphore(0);

    /** Starts from the clock, so that a reader's last id from before a restart hides nothing that is new. */
    private volatile long lastId = System.currentTimeMillis() * 1000;

    @Override
    @SuppressWarnings({"EnumOrdinal", "NonAtomicVolatileUpdate"})
    public void emit(Event event) {
        Instant now = Instant.now();
        Queue<Long> ids = switch (event.type()) {
            case CONNECT_REFUSED, CONNECT_ABANDONED, CONNECT_FAILED, PROTOCOL_ERROR -> refusals;
            case CONTROLLER_CONNECTED, CONTROLLER_DISCONNECTED, REAUTHENTICATION_FAILED, RESERVATION_CHANGED ->
                controllers;
            default -> others;
        };
        synchronized (this) {
            long id = lastId + 1;
            entries.put(id, new Entry(id, now, event));
            ids.add(id);
            if (ids.size() > CAPACITY) {
                entries.remove(ids.remove());
            }
            lastId = id;
        }
        counts.incrementAndGet(event.type().ordinal());
        arrivals.release();
    }

    /** The events with a greater id, oldest first. The view is live. */
    public Collection<Entry> after(long id) {
        return Collections.unmodifiableCollection(entries.tailMap(id, false).values());
    }

    /**
     * Where a reader goes on who last saw {@code id}. An id that has not been given out is from before a restart with
     * the clock set back, and that reader has seen none of this history.
     */
    public long resumePoint(long id) {
        return id > lastId ? 0 : id;
    }

    public long lastId() {
        return lastId;
    }

    @SuppressWarnings("EnumOrdinal")
    public long count(EventType type) {
        return counts.get(type.ordinal());
    }

    /** Waits until there may be a new event. For one thread only. */
    void awaitArrival(Duration patience) throws InterruptedException {
        if (arrivals.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)) {
            arrivals.drainPermits();
        }
    }
}
