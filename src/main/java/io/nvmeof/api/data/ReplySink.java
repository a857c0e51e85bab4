package io.nvmeof.api.data;

import io.netty.buffer.Unpooled;
import io.nvmeof.drive.Futures;
import io.nvmeof.http.Connection;
import io.nvmeof.http.Refusal;
import io.nvmeof.pool.backup.Download;
import io.nvmeof.pool.image.PageBuffer;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sends a download from the buffers that it is read into, so that the disk and the socket work side by side. */
final class ReplySink implements Download.Sink {
    private static final int BUFFERS = 3;

    /** A client counts as stalled if it takes none of these for a while. */
    private static final int SLICE_BYTES = 256 << 10;

    private record Sending(PageBuffer buffer, CompletableFuture<Void> sent) {}

    private final RoutingContext context;
    private final Deque<Sending> inFlight = new ArrayDeque<>();
    private @Nullable PageBuffer filling;
    private CompletableFuture<Void> lastWrite = CompletableFuture.completedFuture(null);

    ReplySink(RoutingContext context) {
        this.context = context;
    }

    @Override
    public PageBuffer next() {
        if (filling != null) {
            inFlight.add(new Sending(filling, lastWrite));
        }
        if (inFlight.size() < BUFFERS) {
            filling = PageBuffer.take();
        } else {
            await(inFlight.getFirst().sent);
            filling = inFlight.removeFirst().buffer;
        }
        return filling;
    }

    @Override
    @SuppressWarnings("deprecation") // Vert.x 4 has no other way to send memory without a copy.
    public void send(ByteBuffer part) {
        for (int at = 0; at < part.remaining(); at += SLICE_BYTES) {
            Buffer slice =
                    Buffer.buffer(Unpooled.wrappedBuffer(part.slice(at, Math.min(SLICE_BYTES, part.remaining() - at))));
            lastWrite = context.response()
                    .write(slice)
                    .onSuccess(_ -> Connection.noteProgress(context))
                    .toCompletionStage()
                    .toCompletableFuture();
        }
    }

    /** Waits until all is sent. After a failure the socket may still have the buffers, so they are left to the collector. */
    void finish() {
        await(lastWrite);
        inFlight.forEach(sending -> sending.buffer.close());
        if (filling != null) {
            filling.close();
        }
    }

    private void await(CompletableFuture<Void> write) {
        while (!Futures.await(write, Duration.ofSeconds(1))
                && !context.response().closed()) {
            // The port closes a connection that stalls.
        }
        if (write.isCompletedExceptionally() || context.response().closed()) {
            throw Refusal.clientHasGone();
        }
    }
}
