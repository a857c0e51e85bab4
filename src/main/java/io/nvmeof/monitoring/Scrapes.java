package io.nvmeof.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.nvmeof.http.Connection;
import io.nvmeof.http.SharedWork;
import io.nvmeof.sys.Descriptors;
import io.prometheus.client.exporter.common.TextFormat;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jboss.logging.Logger;

/**
 * Answers {@code /q/metrics}. The text of a large target is many megabytes, so scrapes that wait together share one,
 * and each takes it piece by piece.
 */
@Singleton
@SuppressWarnings("deprecation") // The registry that Quarkus ships.
final class Scrapes {
    private static final Logger LOG = Logger.getLogger(Scrapes.class);

    /** No new text is made while slow readers hold more than this of earlier ones. */
    private static final long MAX_HELD_BYTES = 32 << 20;

    private static final Duration LONGEST_READ = Duration.ofSeconds(30);
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final PrometheusMeterRegistry registry;
    private final Executor thread = SharedWork.thread("nvmeof-scrape");
    private final SharedWork<Text> plain = shared(TextFormat.CONTENT_TYPE_004);
    private final SharedWork<Text> openMetrics = shared(TextFormat.CONTENT_TYPE_OPENMETRICS_100);
    private final Map<Text, Integer> readers = new HashMap<>();

    /** The port's other connections are for the probes. */
    private final int maxAtOnce = Descriptors.ofThisProcess().connectionsPerPort() * 3 / 4;

    private final Semaphore places = new Semaphore(maxAtOnce);

    Scrapes(PrometheusMeterRegistry registry) {
        this.registry = registry;
    }

    private SharedWork<Text> shared(String contentType) {
        return new SharedWork<>(thread, PATIENCE, () -> render(contentType));
    }

    void answer(RoutingContext context) {
        if (!places.tryAcquire()) {
            ManagementGate.refuse(context, maxAtOnce + " scrapes are under way already");
            return;
        }
        context.addEndHandler(_ -> places.release());
        String accept = requireNonNullElse(context.request().getHeader("Accept"), "");
        SharedWork<Text> format = accept.contains("text/plain") || accept.contains("text/html") ? plain : openMetrics;
        Future.fromCompletionStage(format.next(), context.vertx().getOrCreateContext())
                .onComplete(
                        text -> send(context, text),
                        _ -> ManagementGate.refuse(context, "the meters could not be read"));
    }

    private Text render(String contentType) throws IOException, InterruptedException {
        awaitRoom();
        Text text = new Text(contentType);
        try (Writer writer = new BufferedWriter(new OutputStreamWriter(text, UTF_8))) {
            registry.scrape(writer, contentType);
        } catch (RuntimeException e) {
            LOG.error("A scrape failed", e);
            throw e;
        }
        return text;
    }

    private synchronized void awaitRoom() throws InterruptedException {
        while (readers.keySet().stream().mapToLong(text -> text.bytes).sum() > MAX_HELD_BYTES) {
            wait();
        }
    }

    private synchronized void countReaders(Text text, int more) {
        readers.merge(text, more, (had, _) -> had + more == 0 ? null : had + more);
        notifyAll();
    }

    private void send(RoutingContext context, Text text) {
        HttpServerResponse response = context.response();
        if (response.closed()) {
            return;
        }
        countReaders(text, 1);
        long timer = context.vertx().setTimer(LONGEST_READ.toMillis(), _ -> Connection.cut(context));
        context.addEndHandler(_ -> {
            context.vertx().cancelTimer(timer);
            countReaders(text, -1);
        });
        response.putHeader("Content-Type", text.contentType).putHeader("Content-Length", Long.toString(text.bytes));
        sendRest(context, text.pieces.iterator());
    }

    private static void sendRest(RoutingContext context, Iterator<Buffer> pieces) {
        if (pieces.hasNext()) {
            // By way of the event loop, so that a fast reader holds up no probe.
            context.response()
                    .write(pieces.next())
                    .onSuccess(_ -> context.vertx().runOnContext(_ -> sendRest(context, pieces)));
        } else {
            context.response().end();
        }
    }

    /** One scrape's reply. */
    private static final class Text extends OutputStream {
        private static final int PIECE_BYTES = 128 << 10;

        private final String contentType;
        private final List<Buffer> pieces = new ArrayList<>();
        private long bytes;

        Text(String contentType) {
            this.contentType = contentType;
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] part, int offset, int length) {
            if (pieces.isEmpty() || pieces.getLast().length() + length > PIECE_BYTES) {
                pieces.add(Buffer.buffer(PIECE_BYTES));
            }
            pieces.getLast().appendBytes(part, offset, length);
            bytes += length;
        }
    }
}
