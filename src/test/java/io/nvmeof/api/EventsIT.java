package io.nvmeof.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Events as a list and as a stream. {@link EventStreamsTest} has the reader that stops. */
final class EventsIT extends ApiTest {

    @Test
    void eventsAreListedAndStreamed() throws IOException {
        JsonNode history = api.get("/events");
        long last = history.get(history.size() - 1).get("id").asLong();
        put(S + "/hosts/first", "{}").orThrow();
        assertThat(api.get("/events?after=" + last).findValuesAsText("subject")).containsExactly("testnqn/first");
        assertProblem(send("GET", "/events?after=x", ""), 400, "after");

        try (Open stream = openStream(last)) {
            Iterator<String> data = stream.reader()
                    .lines()
                    .filter(line -> line.startsWith("data: "))
                    .iterator();
            assertThat(data.next()).contains("testnqn/first");
            put(S + "/hosts/second", "{}").orThrow();
            assertThat(Json.parse(data.next().substring(6)).get("reason").asText())
                    .isEqualTo("create host");
        }
    }

    @Test
    void anIdFromTheFutureMeansThatTheTargetHasRestarted() throws IOException {
        JsonNode oldest = api.get("/events").get(0);
        assertThat(api.get("/events?after=" + Long.MAX_VALUE).get(0)).isEqualTo(oldest);
        try (Open stream = openStream(Long.MAX_VALUE)) {
            assertThat(stream.reader()
                            .lines()
                            .filter(line -> line.startsWith("id: "))
                            .findFirst())
                    .contains("id: " + oldest.get("id"));
        }
    }

    @Test
    void aStreamEndsWithItsToken() throws IOException {
        Path tokens = folder.resolve("tokens");
        String others = Files.readString(tokens);
        Files.writeString(tokens, others + "\nwatcher\n");
        try (Open stream = openStream("watcher", lastId())) {
            Files.writeString(tokens, others);
            put(S + "/hosts/unseen", "{}").orThrow();
            String lastChunk = "0";
            assertThat(stream.reader()
                            .lines()
                            .filter(line -> line.equals(lastChunk) || line.contains("unseen"))
                            .findFirst())
                    .contains(lastChunk);
        }
    }

    private long lastId() {
        return api.get("/events").findValues("id").getLast().asLong();
    }

    @Test
    void aStreamNamesWhatIsWrongWithItsRequest() {
        assertProblem(stream("?after=x", "1"), 400, "after: ");
        assertProblem(stream("?afer=1", "1"), 400, "afer: unknown");
        assertProblem(stream("", "x"), 400, "Last-Event-ID: ");
    }

    private Reply stream(String query, String lastEventId) {
        return api.send(
                "GET", "/events" + query, "", Map.of("Accept", "text/event-stream", "Last-Event-ID", lastEventId));
    }

    @Test
    void streamsAreLimitedAndAClosedOneFreesItsPlace() throws IOException {
        long last = lastId();
        List<Socket> sockets = new ArrayList<>();
        try {
            while (sockets.size() < EventStreams.MAX_STREAMS) {
                sockets.add(openStream(last).socket());
            }
            assertProblem(stream("", "1"), 503, "64 event streams");
            sockets.removeLast().close();
            sockets.add(openStream(last).socket());
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private record Open(Socket socket, BufferedReader reader) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    private Open openStream(long after) {
        return openStream(LocalService.TOKEN, after);
    }

    /** Waits for a place, since a stream that was closed gives its own up only at its next tick. */
    private Open openStream(String token, long after) {
        return Wait.until("a stream is open")
                .until(
                        () -> {
                            Socket socket = request(
                                    "GET /api/v1/events",
                                    "Authorization: Bearer " + token,
                                    "Accept: text/event-stream",
                                    "Last-Event-ID: " + after);
                            BufferedReader lines = reader(socket);
                            if (!lines.readLine().contains(" 200 ")) {
                                socket.close();
                            }
                            return new Open(socket, lines);
                        },
                        open -> !open.socket().isClosed());
    }
}
