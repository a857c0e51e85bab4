package io.nvmeof.control;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.events.LogText;
import io.nvmeof.sys.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jboss.logging.Logger;

/** Writes one line for each event, on a thread of its own, so that a blocked log holds up no sender. */
public final class EventLogger {
    static final int LINES_PER_WINDOW = 100;
    static final Duration WINDOW = Duration.ofSeconds(10);

    private static final Logger LOG = Logger.getLogger("io.nvmeof.events");

    private final EventHistory history;
    private final BiConsumer<Logger.Level, String> log;
    private final Clock clock;
    private final Map<EventType, Integer> inWindow = new EnumMap<>(EventType.class);
    private long windowStartNanos;
    private long lastId;

    public EventLogger(EventHistory history) {
        this(history, LOG::log, Clock.SYSTEM);
    }

    EventLogger(EventHistory history, BiConsumer<Logger.Level, String> log, Clock clock) {
        this.history = history;
        this.log = log;
        this.clock = clock;
        windowStartNanos = clock.nanos();
    }

    public void start() {
        Thread.ofPlatform().name("nvmeof-event-log").daemon().start(() -> {
            while (true) {
                try {
                    history.awaitArrival(WINDOW);
                    flush();
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    return;
                } catch (RuntimeException | Error e) {
                    LOG.error("Could not log an event", e);
                }
            }
        });
    }

    public synchronized void flush() {
        if (clock.nanos() - windowStartNanos >= WINDOW.toNanos()) {
            endWindow();
        }
        for (EventHistory.Entry entry : history.after(lastId)) {
            lastId = entry.id();
            Event event = entry.event();
            if (inWindow.merge(event.type(), 1, Integer::sum) <= LINES_PER_WINDOW) {
                log.accept(event.type().isWarning() ? Logger.Level.WARN : Logger.Level.INFO, line(event));
            }
        }
    }

    private void endWindow() {
        inWindow.forEach((type, count) -> {
            if (count > LINES_PER_WINDOW) {
                log.accept(
                        Logger.Level.WARN,
                        "%d more %s events were not logged; see /api/v1/events"
                                .formatted(count - LINES_PER_WINDOW, type.label()));
            }
        });
        inWindow.clear();
        windowStartNanos = clock.nanos();
    }

    private static String line(Event event) {
        String details = event.details().isEmpty() ? "" : " " + new TreeMap<>(event.details());
        return LogText.escape(event.type().label() + " " + event.subject() + ": " + event.reason() + details);
    }
}
