package io.nvmeof.api.gate;

import io.nvmeof.http.Refusal;
import io.nvmeof.http.SharedWork;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** Checks a request's token against those that are valid now. One reading of their file serves all who are waiting. */
@Singleton
public final class TokenChecks {
    private static final String SCHEME = "Bearer ";
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final SharedWork<Tokens.Valid> readings;

    @Inject
    TokenChecks(Tokens tokens) {
        this(tokens::valid);
    }

    public TokenChecks(Supplier<Tokens.Valid> tokens) {
        readings = new SharedWork<>(SharedWork.thread("nvmeof-tokens"), PATIENCE, tokens::get);
    }

    /** Like {@link #check}, for what a reader may not even read. */
    public Future<Void> checkAdmin(RoutingContext context, String deed) {
        return check(context).compose(_ -> {
            Call.callerOf(context).requireAdmin(deed);
            return Future.succeededFuture();
        });
    }

    /** Completes on the request's event loop, or fails there with a {@link Refusal}. A reader passes only to read. */
    public Future<Void> check(RoutingContext context) {
        String header = context.request().getHeader("Authorization");
        if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return refused(401, "send the API token in the header 'Authorization: Bearer TOKEN'");
        }
        String token = header.substring(SCHEME.length()).strip();
        return Future.fromCompletionStage(readings.next(), context.vertx().getOrCreateContext())
                .compose(valid -> judge(context, valid, token), _ -> refused(503, "the token file does not answer"));
    }

    private static Future<Void> judge(RoutingContext context, Tokens.Valid valid, String token) {
        Optional<Caller> caller = valid.callerWith(token);
        if (caller.isPresent()) {
            HttpMethod method = context.request().method();
            if (!method.equals(HttpMethod.GET) && !method.equals(HttpMethod.HEAD)) {
                caller.get().requireAdmin("change anything");
            }
            context.put(Caller.KEY, caller.get());
            return Future.succeededFuture();
        }
        return valid.complete()
                ? refused(401, "the API token is not valid")
                : refused(503, "the token file cannot be read just now; the target's log has the cause");
    }

    private static Future<Void> refused(int status, String reason) {
        return Future.failedFuture(new Refusal(status, reason));
    }
}
