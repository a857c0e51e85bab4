package io.nvmeof.control;

import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.core.Target;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.volume.Volume;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.concurrent.CompletableFuture;

/** Hands each configuration to the target, and makes anew only the subsystems that have changed. */
public final class CatalogPublisher {
    private final Target target;
    private final Map<NamespaceKey, Volume> volumes;

    /** By subsystem. Controllers see by the instance that their namespaces have not changed. */
    private final Map<String, Namespaces> members = new HashMap<>();

    private IdentityHashMap<SubsystemConfig, Subsystem> served = new IdentityHashMap<>();
    private Map<String, SortedSet<Integer>> scopes = Map.of();

    public CatalogPublisher(Target target, Map<NamespaceKey, Volume> volumes) {
        this.target = target;
        this.volumes = volumes;
    }

    /** Every namespace must have its volume by now. Completes once no command starts under the old rules. */
    public CompletableFuture<Void> publish(Configuration config) {
        IdentityHashMap<SubsystemConfig, Subsystem> next =
                new IdentityHashMap<>(config.subsystems().size());
        List<Subsystem> subsystems = new ArrayList<>();
        for (SubsystemConfig subsystem : config.subsystems().values()) {
            subsystems.add(served.computeIfAbsent(subsystem, this::toSubsystem));
            next.put(subsystem, subsystems.getLast());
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
            Namespace enabled = requireNonNull(volumes.get(new NamespaceKey(config.nqn(), nsid)))
                    .served();
            if (enabled != null) {
                now.add(TargetObjects.member(enabled, namespace));
            }
        });
        Namespaces kept = members.merge(
                config.nqn(), new Namespaces(now), (old, fresh) -> old.hasSameMembersAs(fresh) ? old : fresh);
        return TargetObjects.subsystem(config, requireNonNull(kept));
    }

    /** The interface of a link-local listener may come late, or return with another index. */
    public void followInterfaces(Configuration config) {
        if (!scopes.isEmpty() && !scopes.equals(TargetObjects.scopes(config))) {
            var _ = publish(config);
        }
    }
}
