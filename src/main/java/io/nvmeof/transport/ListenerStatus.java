package io.nvmeof.transport;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a listener is doing.
 *
 * @param reason why it waits, or what hampers it while it listens; null if all is well
 * @param children the devices on which the kernel listens for it, by name: one for a bound listener, every one for a
 *     wildcard
 * @param reachable whether it listens on a port that has a link, so that a host could connect now
 * @param probe null if it has no probe port
 */
public record ListenerStatus(
        String name,
        State state,
        @Nullable String reason,
        List<String> children,
        boolean reachable,
        int connections,
        @Nullable Probe probe) {

    public enum State {
        LISTENING,
        WAITING
    }

    public record Probe(State state, @Nullable String reason) {}
}
