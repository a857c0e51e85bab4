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

    ConnectionLimit(int cap) {
        this.cap = cap;
    }

    @Override
    public void channelActive(ChannelHandlerContext port) {
        var sweeps =
                port.executor().scheduleWithFixedDelay(this::sweep, SWEEP_MILLIS, SWEEP_MILLIS, TimeUnit.MILLISECONDS);
        var _ = port.channel().closeFuture().addListener(_ -> sweeps.cancel(false));
        port.fireChannelActive();
    }

    @Override
    public void channelRead(ChannelHandlerContext port, Object accepted) {
        Channel channel = (Channel) accepted;
        Connection connection = new Connection(channel, Clock.SYSTEM);
        open.add(connection);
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
