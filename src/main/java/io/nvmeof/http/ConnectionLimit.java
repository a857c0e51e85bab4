package io.nvmeof.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.nvmeof.sys.Clock;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Caps the connections of one port. At the cap, newcomers wait in the kernel's backlog, where they cost no descriptor,
 * and the connections that have been idle longest make room for them. It runs on the port's accepting thread.
 */
final class ConnectionLimit extends ChannelInboundHandlerAdapter {
    private static final long SWEEP_MILLIS = 100;

    private final int cap;
    private final Set<Connection> open = new HashSet<>();
    private boolean sweepDue;

    ConnectionLimit(int cap) {
        this.cap = cap;
    }

    @Override
    public void channelRead(ChannelHandlerContext port, Object accepted) {
        Channel channel = (Channel) accepted;
        Connection connection = new Connection(channel, Clock.SYSTEM);
        open.add(connection);
        sweepSoon(port);
        acceptWhileThereIsRoom(port);
        port.fireChannelRead(channel);
        var _ = channel.closeFuture()
                .addListener(_ -> port.executor().execute(() -> {
                    open.remove(connection);
                    acceptWhileThereIsRoom(port);
                }));
    }

    private void acceptWhileThereIsRoom(ChannelHandlerContext port) {
        port.channel().config().setAutoRead(open.size() < cap);
    }

    /** A port with no connection never wakes. */
    private void sweepSoon(ChannelHandlerContext port) {
        if (!sweepDue && !open.isEmpty()) {
            sweepDue = true;
            Runnable sweep = () -> {
                sweepDue = false;
                sweepSoon(port);
                sweep();
            };
            var _ = port.executor().schedule(sweep, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void sweep() {
        open.forEach(Connection::closeIfOverdue);
        if (open.size() >= cap) {
            long now = Clock.SYSTEM.nanos();
            open.stream()
                    .map(connection -> new Idle(connection, connection.idleNanos(now)))
                    .sorted(Comparator.comparingLong(Idle::nanos).reversed())
                    .limit(cap / 2)
                    .forEach(idle -> idle.connection().makeRoom());
        }
    }

    private record Idle(Connection connection, long nanos) {}
}
