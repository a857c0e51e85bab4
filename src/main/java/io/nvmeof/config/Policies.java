package io.nvmeof.config;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * What holds across all subsystems. Immutable.
 *
 * @param drainedEpochSecond since when the node is drained; null while it is not
 */
public record Policies(
        PSortedMap<String, HostProfile> hosts,
        PSortedMap<String, TokenConfig> tokens,
        @Nullable Long drainedEpochSecond) {
    public static final Policies NONE = new Policies(TreePMap.empty(), TreePMap.empty(), null);

    public boolean isDrained() {
        return drainedEpochSecond != null;
    }

    public Policies with(HostProfile host) {
        return host.equals(hosts.get(host.hostNqn()))
                ? this
                : new Policies(hosts.plus(host.hostNqn(), host), tokens, drainedEpochSecond);
    }

    public Policies withoutHost(String hostNqn) {
        return new Policies(hosts.minus(hostNqn), tokens, drainedEpochSecond);
    }

    public Policies with(TokenConfig token) {
        return new Policies(hosts, tokens.plus(token.name(), token), drainedEpochSecond);
    }

    public Policies withoutToken(String name) {
        return new Policies(hosts, tokens.minus(name), drainedEpochSecond);
    }

    public Policies drainedSince(@Nullable Long epochSecond) {
        return new Policies(hosts, tokens, epochSecond);
    }

    /** The NQNs of the hosts that only one of the two has, or that differ. */
    @SuppressWarnings("ReferenceEquality")
    public List<String> hostsUnlike(Policies other) {
        return hosts == other.hosts
                ? List.of()
                : Stream.concat(
                                hosts.values().stream()
                                        .filter(host -> !host.equals(other.hosts.get(host.hostNqn())))
                                        .map(HostProfile::hostNqn),
                                other.hosts.keySet().stream().filter(hostNqn -> !hosts.containsKey(hostNqn)))
                        .toList();
    }
}
