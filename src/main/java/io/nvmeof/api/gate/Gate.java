package io.nvmeof.api.gate;

import static java.util.Objects.requireNonNullElse;

import io.nvmeof.http.Connection;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/**
 * The way in for every request on the API's port, whatever its path. The token is checked before any of the body is
 * read, and the request gets a thread only once its body is whole and its turn has come.
 */
@Singleton
public final class Gate {
    /** Ahead of Quarkus's own filters, and of its check on a body's size. */
    private static final int PRIORITY = 1000;

    private final TokenChecks tokens;
    private final StreamingRoutes streams;
    private final Bodies bodies = new Bodies();
    private final Turnstiles turnstiles = new Turnstiles();

    Gate(TokenChecks tokens, StreamingRoutes streams) {
        this.tokens = tokens;
        this.streams = streams;
    }

    void install(@Observes Filters filters) {
        filters.register(this::admit, PRIORITY);
    }

    private void admit(RoutingContext context) {
        Connection.hold(context);
        HttpServerRequest request = context.request().pause();
        tokens.check(context)
                .compose(_ -> {
                    RequestPaths.check(request.method(), requireNonNullElse(request.path(), ""));
                    return streams.take(context)
                            ? streams.serve(context)
                            : bodies.receive(context, body -> serve(context, body));
                })
                .onFailure(failure -> refuse(context, Problem.of(failure)));
    }

    private Future<Void> serve(RoutingContext context, byte[] body) {
        return turnstiles
                .enter(context, body.length)
                .compose(turn -> tokens
                        // It may have been revoked while the request waited.
                        .check(context)
                        .compose(_ -> context.vertx().<Void>executeBlocking(() -> route(context, body), false))
                        .onComplete(_ -> turn.end()));
    }

    /** A resource runs on the worker thread that calls it, to the end of its reply, also if the client has left. */
    private static @Nullable Void route(RoutingContext context, byte[] body) {
        context.put(Call.BODY, body);
        try {
            context.next();
            return null;
        } finally {
            context.remove(Call.BODY);
        }
    }

    public static void refuse(RoutingContext context, Problem problem) {
        HttpServerRequest request = context.request();
        HttpServerResponse response = context.response();
        if (response.closed() || response.headWritten()) {
            return;
        }
        problem.headers().forEach(response::putHeader);
        response.setStatusCode(problem.status()).end(Buffer.buffer(Replies.line(problem)));
        if (!request.isEnded()) {
            // Closing at once would reset a client that is still sending, and it would never see the answer.
            long timer = context.vertx().setTimer(Connection.PATIENCE.toMillis(), _ -> Connection.cut(context));
            request.handler(_ -> {})
                    .endHandler(_ -> context.vertx().cancelTimer(timer))
                    .exceptionHandler(_ -> context.vertx().cancelTimer(timer))
                    .resume();
        }
    }
}
