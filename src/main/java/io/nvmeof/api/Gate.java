package io.nvmeof.api;

import io.nvmeof.config.Limits;
import io.nvmeof.control.Tokens;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Checks the token of every request on the API's port, whatever its path, before any of its body is read. */
@Singleton
final class Gate {
    /** Ahead of Quarkus's own filters, and of its check on a body's size. */
    private static final int PRIORITY = 1000;

    private static final String SCHEME = "Bearer ";
    private static final long LINGER_MILLIS = 10_000;

    private final Tokens tokens;

    Gate(Tokens tokens) {
        this.tokens = tokens;
    }

    void install(@Observes Filters filters) {
        filters.register(this::check, PRIORITY);
    }

    private void check(RoutingContext context) {
        String header = context.request().getHeader("Authorization");
        if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            refuse(context, Problem.of(401, "send the API token in the header 'Authorization: Bearer TOKEN'"));
            return;
        }
        context.request().pause();
        context.vertx()
                .executeBlocking(
                        () -> tokens.accepts(header.substring(SCHEME.length()).strip()), false)
                .onComplete(accepted -> admit(context, accepted), context::fail);
    }

    private static void admit(RoutingContext context, boolean accepted) {
        String length = context.request().getHeader("Content-Length");
        if (!accepted) {
            refuse(context, Problem.of(401, "the API token is not valid"));
        } else if (length != null && Long.parseLong(length) > Limits.DOCUMENT_BYTES) {
            refuse(context, Problem.of(Call.tooLarge(Limits.DOCUMENT_BYTES)));
        } else {
            context.next();
        }
    }

    static void refuse(RoutingContext context, Problem problem) {
        HttpServerRequest request = context.request();
        if (problem.status() == 401) {
            context.response().putHeader("WWW-Authenticate", "Bearer");
        }
        context.response()
                .setStatusCode(problem.status())
                .putHeader("Content-Type", Problem.MEDIA_TYPE)
                .end(Buffer.buffer(Replies.line(problem)));
        if (!request.isEnded()) {
            // Closing at once would reset a client that is still sending, and it would never see the answer.
            long timer = context.vertx()
                    .setTimer(LINGER_MILLIS, _ -> request.connection().close());
            request.handler(_ -> {})
                    .endHandler(_ -> context.vertx().cancelTimer(timer))
                    .resume();
        }
    }
}
