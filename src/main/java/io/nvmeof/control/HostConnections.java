package io.nvmeof.control;

import io.nvmeof.config.ConfigException;
import io.nvmeof.core.Target;
import io.nvmeof.volume.Futures;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The hosts' controllers. */
@Singleton
public final class HostConnections {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Target target;

    HostConnections(Target target) {
        this.target = target;
    }

    public List<ConnectionView> all() {
        return target.controllers().stream().map(ConnectionView::of).toList();
    }

    public Optional<ConnectionView> find(String id) {
        return target.controllers().stream()
                .filter(controller -> Long.toString(controller.id()).equals(id))
                .findAny()
                .map(ConnectionView::of);
    }

    public void drop(String id) {
        find(id).ifPresent(connection -> {
            CompletableFuture<Void> ended = target.disconnect(connection.id());
            if (!Futures.await(ended, PATIENCE)) {
                throw new ConfigException(ConfigException.Kind.UNAVAILABLE, "the connection's reactor does not answer");
            }
            Futures.rethrow(ended);
        });
    }
}
