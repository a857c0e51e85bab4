package io.nvmeof.control;

import static io.nvmeof.config.field.ConfigException.unavailable;

import io.nvmeof.core.Target;
import io.nvmeof.drive.Futures;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The hosts' controllers. */
@Singleton
public record HostConnections(Target target) {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    public List<ConnectionView> all() {
        return target.controllers().stream().map(ConnectionView::of).toList();
    }

    public Optional<ConnectionView> find(String id) {
        return all().stream()
                .filter(connection -> Long.toString(connection.id()).equals(id))
                .findAny();
    }

    public void drop(ConnectionView connection) {
        CompletableFuture<Void> ended = target.disconnect(connection.id());
        if (!Futures.await(ended, PATIENCE)) {
            throw unavailable("the connection's reactor does not answer");
        }
        Futures.rethrow(ended);
    }
}
