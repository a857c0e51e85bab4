package io.nvmeof.transport;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An RDMA device of which this process has a node.
 *
 * @param protocol {@code roce}, {@code infiniband} or {@code iwarp}
 * @param reason why it is not active; null if it is
 * @param children the listeners that listen on it, by name
 * @param connections its RDMA connections, of which a controller has one for each queue
 */
public record DeviceStatus(
        String name,
        String guid,
        String protocol,
        State state,
        @Nullable String reason,
        List<Port> ports,
        List<String> addresses,
        List<String> children,
        int connections) {

    public enum State {
        ACTIVE,
        /** No port has a link. */
        DOWN,
        /** It could not be opened or set up for I/O. */
        UNUSABLE,
        /** Its connections and resources are being freed. */
        REMOVING,
        /** It reported a fatal error, and the kernel has not taken it away yet. */
        FAILED
    }

    /**
     * One of its ports.
     *
     * @param state {@code active} or {@code down}
     * @param linkLayer {@code ethernet} or {@code infiniband}
     * @param mtu the active RDMA MTU in bytes
     */
    public record Port(int number, String state, String linkLayer, int mtu, List<String> gids) {}
}
