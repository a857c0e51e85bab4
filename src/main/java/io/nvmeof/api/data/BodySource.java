package io.nvmeof.api.data;

import io.nvmeof.http.Connection;
import io.nvmeof.http.Refusal;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Brings a request's body to a thread that may block, and takes no more from the socket than that thread keeps up with. */
final class BodySource {
    private static final int PARTS_AHEAD = 32;
    private static final Buffer END = Buffer.buffer();
    private static final Buffer CUT = Buffer.buffer();

    private final HttpServerRequest request;
    private final Context loop;
    private final BlockingQueue<Buffer> parts = new LinkedBlockingQueue<>();
    private int taken;

    BodySource(RoutingContext context, Context loop) {
        this.loop = loop;
        request = context.request();
        loop.runOnContext(_ -> {
            if (request.isEnded() || context.response().closed()) {
                parts.add(context.response().closed() ? CUT : END);
                return;
            }
            request.handler(parts::add)
                    .endHandler(_ -> parts.add(END))
                    .exceptionHandler(_ -> parts.add(CUT))
                    .fetch(PARTS_AHEAD);
            if ("100-continue".equalsIgnoreCase(request.getHeader("Expect"))) {
                context.response().writeContinue();
            }
        });
    }

    /** Returns nothing at the end of the body, and refuses one that is cut off or stalls. */
    @SuppressWarnings("ReferenceEquality")
    Optional<ByteBuffer> next() {
        Buffer part;
        try {
            part = parts.poll(Connection.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            part = CUT;
        }
        if (part == null) {
            throw new Refusal(408, "no more of the body came for " + Connection.PATIENCE.toSeconds() + " s");
        } else if (part == CUT) {
            throw new Refusal(400, "the body was cut off");
        } else if (part == END) {
            return Optional.empty();
        }
        if (++taken % (PARTS_AHEAD / 2) == 0) {
            loop.runOnContext(_ -> request.fetch(PARTS_AHEAD / 2));
        }
        return Optional.of(ByteBuffer.wrap(part.getBytes()));
    }
}
