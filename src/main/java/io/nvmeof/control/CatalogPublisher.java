package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.core.Target;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.namespace.Namespace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Hands each configuration to the target, and makes anew only the subsystems that have changed. It waits for no disk. */
final class CatalogPublisher {
    private final Target target;
    private final Exports exports;

    /** By subsystem. Controllers see by the instance that their namespaces have not changed. */
    private final Map<String, Namespaces> members = new HashMap<>();

    private IdentityHashMap<SubsystemConfig, Subsystem> served = new IdentityHashMap<>();
    private Map<String, SortedSet<Integer>> scopes = Map.of();

    /** The hosts that are kept out although the configuration lists them, by the change that is waiting to remove them. */
    private final IdentityHashMap<CompletableFuture<?>, Set<ObjectKey>> lockouts = new IdentityHashMap<>();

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
        published = config;
        // After a lockout, the writes to wait for are those that it forbade.
        return new Publication(apply(), lockouts.isEmpty() ? target.lastRevocation() : target.allRevocations());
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
        IdentityHashMap<SubsystemConfig, Subsystem> next =
                new IdentityHashMap<>(config.subsystems().size());
        List<Subsystem> subsystems = new ArrayList<>();
        for (SubsystemConfig subsystem : config.subsystems().values()) {
            Subsystem whole = served.computeIfAbsent(subsystem, this::toSubsystem);
            List<String> hosts = lockedOut.get(subsystem.nqn());
            next.put(subsystem, whole);
            // Where any host may connect, an entry only asks for a key.
            subsystems.add(
                    hosts == null || subsystem.allowAnyHost()
                            ? whole
                            : TargetObjects.subsystem(subsystem.withoutHosts(hosts), whole.namespaces()));
        }
        served = next;
        members.keySet().retainAll(config.subsystems().keySet());
        scopes = TargetObjects.scopes(config);
        return target.apply(
                subsystems,
                config.listeners().values().stream()
                        .map(listener -> TargetObjects.portal(listener, scopes))
                        .toList(),
                config.referrals().values().stream()
                        .map(TargetObjects::referral)
                        .toList());
    }

    private Subsystem toSubsystem(SubsystemConfig config) {
        List<Namespaces.Member> now = new ArrayList<>();
        config.namespaces().forEach((nsid, namespace) -> {
            Namespace enabled = requireNonNull(exports.get(new NamespaceKey(config.nqn(), nsid))).namespace;
            if (enabled != null) {
                now.add(TargetObjects.member(enabled, namespace));
            }
        });
        Namespaces kept = members.merge(
                config.nqn(), new Namespaces(now), (old, fresh) -> old.hasSameMembersAs(fresh) ? old : fresh);
        return TargetObjects.subsystem(config, requireNonNull(kept));
    }

    /** The interface of a link-local listener may come late, or return with another index. */
    synchronized void followInterfaces() {
        if (!scopes.isEmpty() && !scopes.equals(TargetObjects.scopes(published))) {
            var _ = apply();
        }
    }
}
