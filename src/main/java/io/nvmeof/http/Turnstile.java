package io.nvmeof.http;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * Lets requests of one kind go ahead in their order, while their weights together fit in its capacity. One that waits
 * holds no thread, and may wait for as long as others get through.
 */
public final class Turnstile {
    private static final Duration STANDSTILL = Duration.ofSeconds(60);

    private final String what;
    private final int capacity;
    private final int maxWaiting;
    private final SequencedSet<Turn> waiting = new LinkedHashSet<>();
    private int taken;
    private long ended;

    /** @param what the requests, in the plural, as a refusal names them */
    public Turnstile(String what, int capacity, int maxWaiting) {
        this.what = what;
        this.capacity = capacity;
        this.maxWaiting = maxWaiting;
    }

    /** Completes on the request's event loop, or fails there with a {@link Refusal}. The caller must end the turn. */
    public synchronized Future<Turn> enter(RoutingContext request, int weight) {
        if (request.response().closed()) {
            return Future.failedFuture(Refusal.clientHasGone());
        }
        if (waiting.size() >= maxWaiting) {
            return Future.failedFuture(new Refusal(503, maxWaiting + " " + what + " are waiting already"));
        }
        Turn turn = new Turn(request, weight);
        waiting.add(turn);
        admit();
        if (waiting.contains(turn)) {
            turn.watch();
        }
        return turn.granted.future();
    }

    private void admit() {
        while (!waiting.isEmpty() && taken + waiting.getFirst().weight <= capacity) {
            Turn turn = waiting.removeFirst();
            taken += turn.weight;
            turn.context.runOnContext(_ -> turn.begin());
        }
    }

    /** One request's place. */
    public final class Turn {
        private final RoutingContext request;
        private final Context context;
        private final int weight;
        private final Promise<Turn> granted = Promise.promise();
        private long endedAtLastLook = ended;

        private Turn(RoutingContext request, int weight) {
            this.request = request;
            this.context = request.vertx().getOrCreateContext();
            this.weight = weight;
        }

        private void begin() {
            if (request.response().closed()) {
                end();
                granted.fail(Refusal.clientHasGone());
            } else {
                granted.complete(this);
            }
        }

        private void watch() {
            Vertx vertx = request.vertx();
            long timer = vertx.setPeriodic(STANDSTILL.toMillis(), _ -> {
                if (!othersHavePassed()) {
                    giveUp(new Refusal(503, "earlier " + what + " are still under way"));
                }
            });
            granted.future().onComplete(_ -> vertx.cancelTimer(timer));
            request.addEndHandler(_ -> giveUp(Refusal.clientHasGone()));
        }

        private boolean othersHavePassed() {
            synchronized (Turnstile.this) {
                boolean moved = ended != endedAtLastLook;
                endedAtLastLook = ended;
                return moved;
            }
        }

        private void giveUp(Refusal refusal) {
            synchronized (Turnstile.this) {
                if (waiting.remove(this)) {
                    admit();
                    context.runOnContext(_ -> granted.fail(refusal));
                }
            }
        }

        /** Call it once, from any thread. */
        public void end() {
            synchronized (Turnstile.this) {
                taken -= weight;
                ended++;
                admit();
            }
        }
    }
}
