package io.nvmeof.core.catalog;

import io.nvmeof.auth.Credentials;
import java.util.Collections;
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
        Namespaces namespaces,
        Set<String> hostGroups,
        boolean suspended,
        HostDirectory directory) {
    /** One that goes by its own list of hosts alone. */
    public Subsystem(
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
        this(
                nqn,
                serial,
                model,
                allowAnyHost,
                hosts,
                credentials,
                listeners,
                controllerIdMin,
                controllerIdMax,
                namespaces,
                Set.of(),
                false,
                HostDirectory.EMPTY);
    }

    public Subsystem {
        hostGroups = Set.copyOf(hostGroups);
        hosts = Set.copyOf(hosts);
        credentials = Map.copyOf(credentials);
        listeners = listeners == null ? null : Set.copyOf(listeners);
    }

    public boolean allows(String hostNqn) {
        return allowAnyHost || lists(hostNqn);
    }

    private boolean lists(String hostNqn) {
        return hosts.contains(hostNqn)
                || !Collections.disjoint(hostGroups, directory.of(hostNqn).groups());
    }

    /** Null if the host need not authenticate. */
    public @Nullable Credentials credentialsOf(String hostNqn) {
        Credentials own = credentials.get(hostNqn);
        return own == null && lists(hostNqn) ? directory.of(hostNqn).credentials() : own;
    }

    public HostTerms termsOf(String hostNqn) {
        HostDirectory.Host host = directory.of(hostNqn);
        return new HostTerms(suspended || host.suspended(), host.limit());
    }

    public Subsystem with(HostDirectory newDirectory) {
        return new Subsystem(
                nqn,
                serial,
                model,
                allowAnyHost,
                hosts,
                credentials,
                listeners,
                controllerIdMin,
                controllerIdMax,
                namespaces,
                hostGroups,
                suspended,
                newDirectory);
    }

    public boolean isServedOn(String listener) {
        return listeners == null || listeners.contains(listener);
    }

    /** Whether discovery would tell every host the same of both. */
    boolean isDiscoveredLike(Subsystem other) {
        return allowAnyHost == other.allowAnyHost
                && hosts.equals(other.hosts)
                && hostGroups.equals(other.hostGroups)
                && (hostGroups.isEmpty() || directory.equals(other.directory))
                && Objects.equals(listeners, other.listeners);
    }
}
