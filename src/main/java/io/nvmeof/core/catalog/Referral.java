package io.nvmeof.core.catalog;

import io.nvmeof.nvme.TransportType;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Another discovery service, as hosts see it.
 *
 * @param listeners the names of the listeners whose discovery logs have it, or null for all
 */
public record Referral(
        int portId,
        TransportType transport,
        InetSocketAddress address,
        @Nullable Set<String> listeners) {
    public Referral {
        listeners = listeners == null ? null : Set.copyOf(listeners);
    }

    boolean isListedOn(String listener) {
        return listeners == null || listeners.contains(listener);
    }
}
