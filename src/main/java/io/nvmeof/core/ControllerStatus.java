package io.nvmeof.core;

import io.nvmeof.core.catalog.Route;
import io.nvmeof.core.counters.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * One controller at one moment.
 *
 * @param id unique in this process, unlike the NVMe {@code controllerId}
 * @param queues the admin queue, then the I/O queues
 * @param traffic of all its I/O queues, past and present
 */
public record ControllerStatus(
        long id,
        int controllerId,
        String hostNqn,
        UUID hostId,
        String subsystemNqn,
        Route route,
        State state,
        Instant connectedAt,
        Duration keepAliveTimeout,
        int identifiedNamespaces,
        List<QueueStatus> queues,
        Traffic traffic) {
    public enum State {
        /** Connected, and not yet enabled by its host. */
        CONNECTED,
        LIVE,
        SHUT_DOWN
    }

    public record QueueStatus(int id, int entries, int reactor, long commands) {}
}
