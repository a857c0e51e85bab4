package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Policies;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.core.Target;
import io.nvmeof.core.catalog.HostDirectory;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.namespace.Namespace;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Hands each configuration to the target, and makes anew only the subsystems that have changed. It waits for no disk. */
final class CatalogPublisher {
    private final Target target;
    private final Exports exports;

    /** Those of {@link #published}, with no host locked out. */
    private final NavigableMap<String, Subsystem> served = new TreeMap<>();

    private Map<String, SortedSet<Integer>> scopes = Map.of();

    /** The hosts that are kept out although the configuration lists them, by the change that is waiting to remove them. */
    private final IdentityHashMap<CompletableFuture<?>, Set<ObjectKey>> lockouts = new IdentityHashMap<>();

    private HostDirectory directory = HostDirectory.EMPTY;
    private Configuration published = Configuration.EMPTY;

    /**
     * @param inForce no command starts under the old rules
     * @param revoked the writes that they allowed and the new ones forbid have ended, which a hung disk prevents
     */
    record Publication(CompletableFuture<Void> inForce, CompletableFuture<Void> revoked) {}

    CatalogPublisher(Target target, Exports exports) {
        this.target = target;
        this.exports = exports;
    }

    /** Every namespace must have its export by now. */
    synchronized Publication publish(Configuration config) {
        followHosts(config.policies());
        published.subsystems().notIn(config.subsystems()).keySet().stream()
                .filter(nqn -> !config.subsystems().containsKey(nqn))
                .forEach(served::remove);
        config.subsystems()
                .notIn(published.subsystems())
                .forEach((nqn, subsystem) -> served.put(nqn, toSubsystem(subsystem)));
        published = config;
        // After a lockout, the writes to wait for are those that it forbade.
        return new Publication(apply(), lockouts.isEmpty() ? target.lastRevocation() : target.allRevocations());
    }

    private void followHosts(Policies policies) {
        List<String> changed = policies.hostsUnlike(published.policies());
        for (String hostNqn : changed) {
            HostProfile host = policies.hosts().get(hostNqn);
            directory = host == null
                    ? directory.without(hostNqn)
                    : directory.with(hostNqn, TargetObjects.host(host, directory.of(hostNqn)));
        }
        if (!changed.isEmpty()) {
            served.replaceAll((_, subsystem) -> subsystem.with(directory));
        }
    }

    synchronized CompletableFuture<Void> allRevocations() {
        return target.allRevocations();
    }

    /** Keeps hosts out until a change has ended, in whatever way. Returns false, and does nothing, if they all are out already. */
    synchronized boolean lockOut(Set<ObjectKey> hosts, CompletableFuture<?> change) {
        if (lockedOut().containsAll(hosts)) {
            return false;
        }
        lockouts.put(change, hosts);
        var _ = apply();
        var _ = change.whenComplete((_, _) -> endLockout(change));
        return true;
    }

    private synchronized void endLockout(CompletableFuture<?> change) {
        lockouts.remove(change);
        var _ = apply();
    }

    private Set<ObjectKey> lockedOut() {
        return lockouts.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
    }

    private CompletableFuture<Void> apply() {
        Configuration config = published;
        Map<String, List<String>> lockedOut = lockedOut().stream()
                .collect(Collectors.groupingBy(
                        ObjectKey::subsystem, Collectors.mapping(ObjectKey::name, Collectors.toList())));
        NavigableMap<String, Subsystem> subsystems = lockedOut.isEmpty() ? served : new TreeMap<>(served);
        lockedOut.forEach((nqn, hosts) -> subsystems.computeIfPresent(
                nqn,
                (_, whole) ->
                        // Where any host may connect, an entry only asks for a key.
                        whole.allowAnyHost()
                                ? whole
                                : TargetObjects.subsystem(
                                        config.subsystem(nqn).withoutHosts(hosts), whole.namespaces(), directory)));
        scopes = TargetObjects.scopes(config);
        return target.apply(
                subsystems.values(),
                config.listeners().values().stream()
                        .map(listener -> TargetObjects.portal(
                                listener, scopes, config.policies().isDrained()))
                        .toList(),
                config.referrals().values().stream()
                        .map(TargetObjects::referral)
                        .toList());
    }

    private Subsystem toSubsystem(SubsystemConfig config) {
        Subsystem old = served.get(config.nqn());
        List<Namespaces.Member> now = new ArrayList<>();
        config.namespaces().forEach((nsid, namespace) -> {
            Namespace enabled = requireNonNull(exports.get(new NamespaceKey(config.nqn(), nsid))).namespace;
            if (enabled != null) {
                now.add(TargetObjects.member(
                        enabled,
                        namespace,
                        old == null ? null : old.namespaces().member(nsid)));
            }
        });
        Namespaces fresh = new Namespaces(now);

        // Controllers see by the instance that their namespaces have not changed.
        return TargetObjects.subsystem(
                config, old != null && old.namespaces().hasSameMembersAs(fresh) ? old.namespaces() : fresh, directory);
    }

    /** The interface of a link-local listener may come late, or return with another index. */
    synchronized void followInterfaces() {
        if (!scopes.isEmpty() && !scopes.equals(TargetObjects.scopes(published))) {
            var _ = apply();
        }
    }
}
