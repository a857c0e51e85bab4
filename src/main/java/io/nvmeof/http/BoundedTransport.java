package io.nvmeof.http;

import io.netty.bootstrap.ServerBootstrap;
import io.nvmeof.sys.Descriptors;
import io.vertx.core.impl.VertxBuilder;
import io.vertx.core.impl.transports.JDKTransport;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.spi.VertxServiceProvider;

/**
 * Puts a {@link ConnectionLimit} on every port. Quarkus's own limit leaves out the management port, and drops the
 * newcomer, so that silent connections would keep out every probe.
 */
public final class BoundedTransport extends JDKTransport implements VertxServiceProvider {
    @Override
    public void init(VertxBuilder builder) {
        builder.findTransport(this);
    }

    @Override
    public void configure(NetServerOptions options, boolean domainSocket, ServerBootstrap bootstrap) {
        super.configure(options, domainSocket, bootstrap);
        bootstrap.handler(new ConnectionLimit(Descriptors.ofThisProcess().connectionsPerPort()));
    }
}
