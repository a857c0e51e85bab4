package io.nvmeof.api;

import static io.nvmeof.config.field.ConfigException.unavailable;

import io.nvmeof.api.gate.Gate;
import io.nvmeof.api.gate.Problem;
import io.nvmeof.api.gate.Replies;
import io.nvmeof.api.gate.TokenChecks;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.control.EventHistory;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * Server-sent events. A stream is a position in the history and a timer: it holds no thread and no queue, and no sender
 * of events knows of it. It ends when its token is no longer valid.
 */
@Singleton
final class EventStreams {
    static final int MAX_STREAMS = 64;

    private static final String MEDIA_TYPE = "text/event-stream";
    private static final String LAST_EVENT_ID = "Last-Event-ID";
    private static final long TICK_MILLIS = 100;
    private static final int TICKS_PER_TOKEN_CHECK = 10;
    private static final int TICKS_PER_HEARTBEAT = 150;

    private final EventHistory history;
    private final TokenChecks tokens;
    private final Semaphore places = new Semaphore(MAX_STREAMS);

    EventStreams(EventHistory history, TokenChecks tokens) {
        this.tokens = tokens;
        this.history = history;
    }

    void install(@Observes Router router) {
        router.get("/api/v1/events").handler(context -> {
            String accept = context.request().getHeader("Accept");
            if (accept == null || !accept.toLowerCase(Locale.ROOT).contains(MEDIA_TYPE)) {
                context.next();
                return;
            }
            try {
                open(context);
            } catch (ConfigException refusal) {
                Gate.refuse(context, Problem.of(refusal));
            }
        });
    }

    private void open(RoutingContext context) {
        Optional<Long> stated = EventView.afterIn(context);
        // A client that reconnects repeats its first URL, so the header wins.
        long after = Optional.ofNullable(context.request().getHeader(LAST_EVENT_ID))
                .map(id -> EventView.parseId(LAST_EVENT_ID, id))
                .or(() -> stated)
                .map(history::resumePoint)
                .orElseGet(history::lastId);
        if (!places.tryAcquire()) {
            throw unavailable(MAX_STREAMS + " event streams are open already");
        }
        HttpServerResponse response = context.response();
        Reader reader = new Reader(context, after);
        context.vertx().setPeriodic(0, TICK_MILLIS, timer -> {
            if (response.closed() || response.ended()) {
                context.vertx().cancelTimer(timer);
                places.release();
            } else {
                reader.tick();
            }
        });
    }

    private final class Reader {
        private final RoutingContext context;
        private final HttpServerResponse response;
        private long lastId;
        private long ticks;
        private boolean checking;

        Reader(RoutingContext context, long lastId) {
            this.context = context;
            this.response = context.response()
                    .setChunked(true)
                    .putHeader("Content-Type", MEDIA_TYPE)
                    .putHeader("Cache-Control", "no-store");
            this.lastId = lastId;
        }

        void tick() {
            // A comment sends the headers, keeps proxies from closing the stream, and finds a reader that has gone.
            if (ticks++ % TICKS_PER_HEARTBEAT == 0 && !response.writeQueueFull()) {
                response.write(":\n\n");
            }
            // Taken before the check, so that nothing is sent which happened after the token was revoked.
            long newest = history.lastId();
            if (!checking && (newest > lastId || ticks % TICKS_PER_TOKEN_CHECK == 0)) {
                checking = true;
                tokens.check(context).onComplete(_ -> sendUpTo(newest), _ -> response.end());
            }
        }

        private void sendUpTo(long newest) {
            checking = false;
            for (EventHistory.Entry entry : history.after(lastId)) {
                if (entry.id() > newest) {
                    break;
                }
                if (response.closed() || response.writeQueueFull()) {
                    return;
                }
                response.write(Buffer.buffer("id: " + entry.id() + "\ndata: ")
                        .appendBytes(Replies.line(EventView.of(entry)))
                        .appendString("\n"));
                lastId = entry.id();
            }
            lastId = newest;
        }
    }
}
