package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventsTest {
    private final EventHistory history = new EventHistory();
    private final List<String> lines = new ArrayList<>();
    private final AtomicLong nanos = new AtomicLong();
    private final EventLogger logger = new EventLogger(history, (_, line) -> lines.add(line), nanos::get);

    private void refuse(int hosts) {
        IntStream.range(0, hosts).forEach(i -> history.emit(new Event(EventType.CONNECT_REFUSED, "main", "host " + i)));
    }

    @Test
    void brokenPeersCannotPushOtherEventsOut() {
        history.emit(new Event(EventType.DEVICE_REMOVED, "rxe0", "gone"));
        IntStream.range(0, EventHistory.CAPACITY)
                .forEach(_ -> history.emit(new Event(EventType.PROTOCOL_ERROR, "main", "wrong")));

        assertThat(history.after(0))
                .first()
                .extracting(entry -> entry.event().reason())
                .isEqualTo("gone");
    }

    @Test
    void refusedHostsCannotPushOtherEventsOut() {
        history.emit(new Event(EventType.DEVICE_REMOVED, "rxe0", "gone"));
        refuse(EventHistory.CAPACITY + 10);
        assertThat(history.after(0))
                .hasSize(EventHistory.CAPACITY + 1)
                .extracting(entry -> entry.event().reason())
                .startsWith("gone", "host 10");
        assertThat(history.count(EventType.CONNECT_REFUSED)).isEqualTo(EventHistory.CAPACITY + 10);
        assertThat(history.after(history.lastId() - 1)).hasSize(1);
    }

    @Test
    void norCanHostsThatComeAndGo() {
        history.emit(new Event(EventType.STORAGE_ERROR, "disk/1", "failed"));
        for (int i = 0; i < EventHistory.CAPACITY; i++) {
            history.emit(new Event(EventType.CONTROLLER_CONNECTED, "connection " + i, "came"));
            history.emit(new Event(EventType.CONTROLLER_DISCONNECTED, "connection " + i, "went"));
        }
        assertThat(history.after(0))
                .hasSize(EventHistory.CAPACITY + 1)
                .extracting(entry -> entry.event().reason())
                .startsWith("failed");
    }

    @Test
    void aFloodIsCountedInTheLogAndNotSpeltOut() {
        refuse(EventLogger.LINES_PER_WINDOW + 7);
        logger.flush();
        nanos.addAndGet(EventLogger.WINDOW.toNanos());
        logger.flush();
        assertThat(lines)
                .hasSize(EventLogger.LINES_PER_WINDOW + 1)
                .last()
                .asString()
                .startsWith("7 more connect_refused");
    }

    @Test
    void aHostsNameCannotForgeALine() {
        history.emit(new Event(EventType.CONNECT_REFUSED, "main", "no", Map.of("hostNqn", "a\nb\033[2J%s")));
        logger.flush();
        assertThat(lines).containsExactly("connect_refused main: no {hostNqn=a\\u000ab\\u001b[2J%s}");
    }
}
