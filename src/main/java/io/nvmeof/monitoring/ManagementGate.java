package io.nvmeof.monitoring;

import io.nvmeof.http.Connection;
import io.nvmeof.http.Turnstile;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** The way in on the management port. Liveness and start-up probes cost nothing, and wait for no other request. */
@Singleton
final class ManagementGate {
    /** Ahead of the routes that Quarkus adds. */
    private static final int ORDER = -100;

    private static final int AT_ONCE = 4;
    private static final int MAX_WAITING = 1024;

    private final Scrapes scrapes;
    private final Turnstile others = new Turnstile("requests", AT_ONCE, MAX_WAITING);

    ManagementGate(Scrapes scrapes) {
        this.scrapes = scrapes;
    }

    void install(@Observes ManagementInterface management) {
        management.router().route().order(ORDER).handler(this::admit);
    }

    private void admit(RoutingContext context) {
        Connection.hold(context);
        String path = context.normalizedPath();
        if (path.equals("/q/health/live") || path.equals("/q/health/started")) {
            context.next();
        } else if (path.equals("/q/metrics") || path.startsWith("/q/metrics/")) {
            scrapes.answer(context);
        } else {
            others.enter(context, 1)
                    .onComplete(
                            turn -> {
                                context.addEndHandler(_ -> turn.end());
                                context.next();
                            },
                            refusal -> refuse(context, String.valueOf(refusal.getMessage())));
        }
    }

    static void refuse(RoutingContext context, String reason) {
        if (!context.response().closed()) {
            context.response()
                    .setStatusCode(503)
                    .putHeader("Content-Type", "text/plain; charset=utf-8")
                    .putHeader("Retry-After", "1")
                    .end(reason + "\n");
        }
    }
}
