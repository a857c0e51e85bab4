package io.nvmeof.control;

import io.netty.util.NetUtil;
import io.nvmeof.config.field.Fields;
import io.nvmeof.core.ControllerStatus;
import io.nvmeof.core.catalog.Route;
import io.nvmeof.core.counters.Traffic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A controller as the API shows it.
 *
 * @param id unique in this process, unlike the NVMe {@code controllerId}
 * @param queues how many it has, the admin queue included
 */
public record ConnectionView(
        long id,
        int controllerId,
        String hostNqn,
        String hostId,
        String subsystemNqn,
        String listener,
        String transport,
        @Nullable String device,
        String localAddress,
        int localPort,
        String remoteAddress,
        int remotePort,
        String state,
        String connectedAt,
        long ageSeconds,
        long keepAliveTimeoutMillis,
        int identifiedNamespaces,
        int queues,
        List<ControllerStatus.QueueStatus> queueDetails,
        Traffic io) {

    static ConnectionView of(ControllerStatus controller) {
        Route route = controller.route();
        return new ConnectionView(
                controller.id(),
                controller.controllerId(),
                controller.hostNqn(),
                controller.hostId().toString(),
                controller.subsystemNqn(),
                route.listener(),
                Fields.label(route.transport()),
                route.device(),
                NetUtil.toAddressString(route.local().getAddress()),
                route.local().getPort(),
                NetUtil.toAddressString(route.remote().getAddress()),
                route.remote().getPort(),
                controller.state().name().toLowerCase(Locale.ROOT),
                controller.connectedAt().toString(),
                Duration.between(controller.connectedAt(), Instant.now()).toSeconds(),
                controller.keepAliveTimeout().toMillis(),
                controller.identifiedNamespaces(),
                controller.queues().size(),
                controller.queues(),
                controller.traffic());
    }
}
