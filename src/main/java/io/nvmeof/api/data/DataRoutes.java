package io.nvmeof.api.data;

import io.nvmeof.api.gate.DataAccess;
import io.nvmeof.api.gate.Problem;
import io.nvmeof.api.gate.StreamingRoutes;
import io.nvmeof.api.gate.TokenChecks;
import io.nvmeof.config.ImageKey;
import io.nvmeof.http.Connection;
import io.nvmeof.http.Refusal;
import io.nvmeof.http.Turnstile;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Gives each transfer of an image's data a turn and a thread, and ends it once its token is no longer valid. */
@Singleton
final class DataRoutes implements StreamingRoutes {
    private static final int AT_ONCE = 8;
    private static final int MAX_WAITING = 64;
    private static final long TOKEN_CHECK_MILLIS = 1000;
    private static final Pattern ROUTE = Pattern.compile("/api/v1/volumes/([^/]+)(?:/snapshots/([^/]+))?/data/?");

    private final DataAccess access;
    private final TokenChecks tokens;
    private final Transfers transfers;
    private final Turnstile turnstile = new Turnstile("transfers of data", AT_ONCE, MAX_WAITING);

    DataRoutes(DataAccess access, TokenChecks tokens, Transfers transfers) {
        this.access = access;
        this.tokens = tokens;
        this.transfers = transfers;
    }

    @Override
    public boolean take(RoutingContext context) {
        return ROUTE.matcher(context.normalizedPath()).matches();
    }

    @Override
    public Future<Void> serve(RoutingContext context) {
        if (!access.volumeData()) {
            throw new Refusal(
                    403, "NVMEOF_API_VOLUME_DATA is off, so the API neither reads nor writes the data of volumes");
        }
        MatchResult route =
                ROUTE.matcher(context.normalizedPath()).results().findFirst().orElseThrow();
        ImageKey key = new ImageKey(route.group(1), route.group(2));
        Context loop = context.vertx().getOrCreateContext();
        Runnable work = switch (context.request().method().name() + (key.snapshot() == null ? "" : " of a snapshot")) {
            case "GET", "HEAD", "GET of a snapshot", "HEAD of a snapshot" -> () -> transfers.download(context, key);
            case "PUT" -> () -> transfers.upload(context, loop, key);
            case "DELETE" -> () -> transfers.discardUpload(context, key);
            default ->
                throw new Refusal(
                        405, "a volume's data takes GET, HEAD, PUT and DELETE, and a snapshot's only the first two");
        };
        return checkToken(context)
                .compose(_ -> turnstile.enter(context, 1))
                .compose(turn -> checkToken(context)
                        .compose(_ -> run(context, loop, work))
                        .onComplete(_ -> turn.end()));
    }

    private Future<Void> checkToken(RoutingContext context) {
        return tokens.checkAdmin(context, "reach the data of volumes");
    }

    private Future<Void> run(RoutingContext context, Context loop, Runnable work) {
        long timer = context.vertx()
                .setPeriodic(
                        TOKEN_CHECK_MILLIS,
                        _ -> checkToken(context).onFailure(refusal -> {
                            if (Problem.of(refusal).status() != 503) {
                                Connection.cut(context);
                            }
                        }));
        Promise<Void> done = Promise.promise();
        Thread.ofPlatform().name("nvmeof-transfer").daemon().start(() -> {
            try {
                work.run();
                loop.runOnContext(_ -> done.complete());
            } catch (RuntimeException | Error e) {
                loop.runOnContext(_ -> done.fail(e));
            }
        });
        return done.future().onComplete(result -> {
            context.vertx().cancelTimer(timer);
            if (result.succeeded()) {
                context.request().resume();
            } else if (context.response().headWritten()) {
                // A reply that is shorter than its stated length is the only way left to say so.
                Connection.cut(context);
            } else {
                context.response().headers().clear();
            }
        });
    }
}
