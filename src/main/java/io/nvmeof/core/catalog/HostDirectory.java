package io.nvmeof.core.catalog;

import io.nvmeof.auth.Credentials;
import io.nvmeof.core.limit.RateLimit;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;

/** What holds for each host in every subsystem. Immutable, and compared by identity, as every subsystem refers to it. */
public final class HostDirectory {
    public static final HostDirectory EMPTY = new HostDirectory(HashTreePMap.empty());

    /** @param credentials for the subsystems that list the host, and have none of their own for it */
    public record Host(
            Set<String> groups,
            @Nullable Credentials credentials,
            boolean suspended,
            @Nullable RateLimit limit) {
        static final Host UNKNOWN = new Host(Set.of(), null, false, null);
    }

    private final PMap<String, Host> hosts;

    private HostDirectory(PMap<String, Host> hosts) {
        this.hosts = hosts;
    }

    public Host of(String hostNqn) {
        return hosts.getOrDefault(hostNqn, Host.UNKNOWN);
    }

    public HostDirectory with(String hostNqn, Host host) {
        return new HostDirectory(hosts.plus(hostNqn, host));
    }

    public HostDirectory without(String hostNqn) {
        return new HostDirectory(hosts.minus(hostNqn));
    }
}
