package io.nvmeof.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.util.AttributeKey;
import io.netty.util.ReferenceCountUtil;
import io.nvmeof.sys.Clock;
import io.vertx.core.net.impl.ConnectionBase;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * One client's connection, and the times after which it is closed. Unlike an idle time-out on the socket, they spare a
 * request that waits for its turn, and do not spare a client that sends a byte now and then.
 */
public final class Connection {
    /** For a client to send its first request, the next part of a body, or to take the next part of a reply. */
    public static final Duration PATIENCE = Duration.ofSeconds(10);

    /** Longer than clients commonly keep an unused connection, so that they are the ones to close it. */
    static final Duration KEEP_ALIVE = Duration.ofSeconds(45);

    /** Even a full port leaves a client this long to send its request. */
    static final Duration GRACE = Duration.ofMillis(250);

    static final int MAX_PIPELINED = 16;

    private static final AttributeKey<Connection> KEY = AttributeKey.valueOf(Connection.class, "self");

    private final Channel channel;
    private final Clock clock;
    private boolean used;
    private int requests;
    private int pipelined;
    private long idleSinceNanos;
    private long writableAtNanos;

    Connection(Channel channel, Clock clock) {
        this.channel = channel;
        this.clock = clock;
        idleSinceNanos = clock.nanos();
        writableAtNanos = idleSinceNanos;
        channel.attr(KEY).set(this);
    }

    /** Counts the request's connection as in use until the reply has ended. */
    public static void hold(RoutingContext context) {
        Connection connection = of(context);
        connection.begin();
        context.addEndHandler(_ -> connection.end());
    }

    /** The client has taken part of a reply that is sent ahead, and so never lets the connection become writable. */
    public static void noteProgress(RoutingContext context) {
        of(context).progressed();
    }

    private static Connection of(RoutingContext context) {
        return ((ConnectionBase) context.request().connection())
                .channel()
                .attr(KEY)
                .get();
    }

    /** Closes at once. An orderly close would wait for a client that has stopped reading. */
    public static void cut(RoutingContext context) {
        cut(((ConnectionBase) context.request().connection()).channel());
    }

    private static void cut(Channel channel) {
        channel.eventLoop().execute(() -> channel.unsafe().close(channel.voidPromise()));
    }

    synchronized void begin() {
        if (used) {
            pipelined--;
        } else {
            used = true;
            ChannelPipeline pipeline = channel.pipeline();
            ChannelHandlerContext decoder = pipeline.context(HttpRequestDecoder.class);
            if (decoder != null) {
                pipeline.addAfter(decoder.name(), null, new Traffic());
            }
        }
        requests++;
    }

    synchronized void end() {
        requests--;
        idleSinceNanos = clock.nanos();
    }

    /** 0 while it has a request, or a reply on its way. */
    synchronized long idleNanos(long nowNanos) {
        return requests > 0 || !channel.isWritable() ? 0 : nowNanos - idleSinceNanos;
    }

    synchronized void closeIfOverdue() {
        closeIf(this::isOverdue);
    }

    void makeRoom() {
        closeIf(() -> idleNanos(clock.nanos()) > GRACE.toNanos());
    }

    private synchronized boolean isOverdue() {
        long now = clock.nanos();
        if (channel.isWritable()) {
            writableAtNanos = now;
        }
        return now - writableAtNanos > PATIENCE.toNanos() || idleNanos(now) > (used ? KEEP_ALIVE : PATIENCE).toNanos();
    }

    /** Asks again on the connection's own thread, which first reads what has come while the process stood still. */
    private void closeIf(BooleanSupplier due) {
        if (channel.isRegistered() && due.getAsBoolean()) {
            channel.eventLoop().execute(() -> {
                if (due.getAsBoolean()) {
                    channel.unsafe().close(channel.voidPromise());
                }
            });
        }
    }

    private synchronized boolean admitsAnother() {
        return ++pipelined <= MAX_PIPELINED && channel.isWritable();
    }

    private synchronized void progressed() {
        writableAtNanos = clock.nanos();
    }

    /** Vert.x would keep any number of requests that are sent ahead, and of replies that are not taken. */
    private final class Traffic extends ChannelInboundHandlerAdapter {
        private boolean refused;

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (!refused && message instanceof HttpRequest && !admitsAnother()) {
                refused = true;
                cut(channel);
            }
            if (refused) {
                ReferenceCountUtil.release(message);
            } else {
                context.fireChannelRead(message);
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            progressed();
            context.fireChannelWritabilityChanged();
        }
    }
}
