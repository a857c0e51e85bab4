package io.nvmeof.core.catalog;

import io.nvmeof.auth.Credentials;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A subsystem as it should be served. A change makes a new record, with the same {@link Namespace} objects for the
 * namespaces that stay.
 *
 * @param credentials those of the hosts that must authenticate, also where any host is allowed
 * @param listeners the names of the listeners that serve it, or null for all
 */
public record Subsystem(
        String nqn,
        String serial,
        String model,
        boolean allowAnyHost,
        Set<String> hosts,
        Map<String, Credentials> credentials,
        @Nullable Set<String> listeners,
        int controllerIdMin,
        int controllerIdMax,
        Namespaces namespaces) {
    public Subsystem {
        hosts = Set.copyOf(hosts);
        credentials = Map.copyOf(credentials);
        listeners = listeners == null ? null : Set.copyOf(listeners);
    }

    public boolean allows(String hostNqn) {
        return allowAnyHost || hosts.contains(hostNqn);
    }

    public boolean isServedOn(String listener) {
        return listeners == null || listeners.contains(listener);
    }

    /** Whether discovery would tell every host the same of both. */
    boolean isDiscoveredLike(Subsystem other) {
        return allowAnyHost == other.allowAnyHost
                && hosts.equals(other.hosts)
                && Objects.equals(listeners, other.listeners);
    }
}
