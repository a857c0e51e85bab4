package io.nvmeof.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.api.gate.TokenChecks;
import io.nvmeof.api.gate.Tokens;
import io.nvmeof.control.EventHistory;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.lab.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.ext.web.Router;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Streams over real sockets, whose buffers are so small that a reader who stops is soon felt. */
final class EventStreamsTest {
    private static final int SOCKET_BYTES = 16 << 10;
    private static final Event EVENT = new Event(EventType.CONFIG_CHANGED, "s".repeat(100), "create subsystem");

    private final EventHistory history = new EventHistory();
    private final Vertx vertx = Vertx.vertx();
    private InetSocketAddress address;

    @BeforeEach
    void serve() {
        Router router = Router.router(vertx);
        new EventStreams(history, new TokenChecks(() -> new Tokens.Valid(Optional.of("t"), List.of(), List.of(), true)))
                .install(router);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port = await(vertx.createHttpServer(new HttpServerOptions().setSendBufferSize(SOCKET_BYTES))
                        .requestHandler(router)
                        .listen(0, loopback.getHostAddress()))
                .actualPort();
        address = new InetSocketAddress(loopback, port);
    }

    @AfterEach
    void stop() {
        await(vertx.close());
    }

    @Test
    void aReaderThatStopsHoldsUpNobodyAndHasNothingKeptForIt() throws IOException {
        int batch = EventHistory.CAPACITY / 4;
        long start = history.lastId();
        try (Socket stopped = new Socket();
                Socket attentive = new Socket()) {
            stopped.setReceiveBufferSize(SOCKET_BYTES);
            PrimitiveIterator.OfLong late = open(stopped).iterator();
            PrimitiveIterator.OfLong prompt = open(attentive).iterator();

            // Each batch stays in the history for several ticks, so a stream that queued without bound would miss none.
            long expected = start;
            while (history.lastId() - start < 2 * EventHistory.CAPACITY) {
                for (int i = 0; i < batch; i++) {
                    history.emit(EVENT);
                }
                while (expected < history.lastId()) {
                    assertThat(prompt.nextLong()).isEqualTo(++expected);
                }
            }

            long oldestKept = history.lastId() - EventHistory.CAPACITY + 1;
            int buffered = 0;
            long id = late.nextLong();
            for (; id < oldestKept; id = late.nextLong()) {
                buffered++;
            }
            assertThat(buffered)
                    .as("events that were held for the stopped reader")
                    .isBetween(1, EventHistory.CAPACITY / 2);
            assertThat(id).as("where it goes on").isEqualTo(oldestKept);
        }
    }

    /** Returns the ids of the events from now on. HTTP/1.0 spares the reader the chunks. */
    private LongStream open(Socket socket) throws IOException {
        socket.connect(address);
        socket.setSoTimeout((int) Wait.DEADLINE.toMillis());
        socket.getOutputStream()
                .write("GET /api/v1/events HTTP/1.0\r\nAuthorization: Bearer t\r\nAccept: text/event-stream\r\n\r\n"
                        .getBytes(UTF_8));
        BufferedReader reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        assertThat(reader.readLine()).contains(" 200 ");
        return reader.lines()
                .filter(line -> line.startsWith("id: "))
                .mapToLong(line -> Long.parseLong(line.substring(4)));
    }

    private static <T> T await(Future<T> result) {
        return result.toCompletionStage()
                .toCompletableFuture()
                .orTimeout(Wait.DEADLINE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }
}
