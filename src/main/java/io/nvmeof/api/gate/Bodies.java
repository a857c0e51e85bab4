package io.nvmeof.api.gate;

import io.nvmeof.config.field.Limits;
import io.nvmeof.http.Connection;
import io.nvmeof.http.Refusal;
import io.nvmeof.http.Turnstile;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Receives bodies on the event loop, so that one which stalls holds no thread. A large one waits until there is room
 * for all of it, but only once it has begun to arrive: merely stating a length takes nothing from others.
 */
final class Bodies {
    static final int SMALL_BYTES = 32 << 10;

    private static final int ROOM_BYTES = Limits.DOCUMENT_BYTES * 3 / 2;
    private static final int MAX_WAITING = 256;
    private static final Duration LONGEST = Duration.ofMinutes(2);
    private static final Duration TICK = Duration.ofSeconds(1);

    private final Turnstile room = new Turnstile("large bodies", ROOM_BYTES, MAX_WAITING);

    /** Passes the whole body to {@code use}, and counts its memory as taken until the result of that is complete. */
    Future<Void> receive(RoutingContext context, Function<byte[], Future<Void>> use) {
        String stated = context.request().getHeader("Content-Length");
        long most = stated == null ? Limits.DOCUMENT_BYTES : Long.parseLong(stated);
        if (most > Limits.DOCUMENT_BYTES) {
            return Future.failedFuture(Call.tooLarge(Limits.DOCUMENT_BYTES));
        }
        Upload upload = new Upload(context, (int) most);
        return upload.start().compose(_ -> use.apply(upload.bytes())).onComplete(_ -> upload.release());
    }

    private final class Upload {
        private final RoutingContext context;
        private final HttpServerRequest request;
        private final int mostBytes;
        private final Promise<Void> whole = Promise.promise();
        private byte[] bytes = {};
        private int length;
        private @Nullable Future<Turnstile.Turn> turn;
        private int ticks;
        private int silentTicks;

        Upload(RoutingContext context, int mostBytes) {
            this.context = context;
            this.request = context.request();
            this.mostBytes = mostBytes;
        }

        Future<Void> start() {
            if (request.isEnded()) {
                return Future.succeededFuture();
            }
            long timer = context.vertx().setPeriodic(TICK.toMillis(), _ -> tick());
            request.handler(this::add)
                    .endHandler(_ -> whole.tryComplete())
                    .exceptionHandler(_ -> whole.tryFail(new Refusal(400, "the body was cut off")))
                    .resume();
            if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
                context.response().writeContinue();
            }
            return whole.future().onComplete(_ -> context.vertx().cancelTimer(timer));
        }

        private void add(Buffer part) {
            silentTicks = 0;
            int end = length + part.length();
            if (end > mostBytes) {
                whole.tryFail(Call.tooLarge(mostBytes));
                return;
            }
            if (end > bytes.length) {
                bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, end, mostBytes));
            }
            part.getBytes(bytes, length);
            length = end;
            if (length > SMALL_BYTES && turn == null) {
                request.pause();
                turn = room.enter(context, mostBytes).onComplete(_ -> request.resume(), whole::tryFail);
            }
        }

        private void tick() {
            if (turn != null && !turn.isComplete()) {
                return;
            }
            if (++silentTicks > Connection.PATIENCE.dividedBy(TICK)) {
                whole.tryFail(
                        new Refusal(408, "no more of the body came for " + Connection.PATIENCE.toSeconds() + " s"));
            } else if (++ticks > LONGEST.dividedBy(TICK)) {
                whole.tryFail(new Refusal(408, "the body took more than " + LONGEST.toSeconds() + " s"));
            }
        }

        byte[] bytes() {
            bytes = length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
            return bytes;
        }

        /** An open connection may keep its last request, and with it this object. */
        void release() {
            bytes = new byte[0];
            if (turn != null) {
                turn.onSuccess(Turnstile.Turn::end);
            }
        }
    }
}
