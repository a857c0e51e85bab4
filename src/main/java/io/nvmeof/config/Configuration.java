package io.nvmeof.config;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.spec.ConfigSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The whole desired state. Immutable; a subsystem that a change leaves as it was stays the same instance, so that the
 * cost of a change follows its size.
 */
public record Configuration(
        SortedMap<String, ListenerConfig> listeners,
        SortedMap<String, ReferralConfig> referrals,
        Pools pools,
        Subsystems subsystems,
        Policies policies,
        List<Memo> memos) {

    public static final Configuration EMPTY =
            new Configuration(new TreeMap<>(), new TreeMap<>(), Pools.NONE, Subsystems.NONE, Policies.NONE, List.of());

    public Configuration {
        listeners = Collections.unmodifiableSortedMap(new TreeMap<>(listeners));
        referrals = Collections.unmodifiableSortedMap(new TreeMap<>(referrals));

        memos = List.copyOf(memos);
    }

    /** Returns the subsystem, or refuses with {@code NOT_FOUND}. */
    public SubsystemConfig subsystem(String nqn) {
        SubsystemConfig subsystem = subsystems.get(nqn);
        if (subsystem == null) {
            throw ConfigException.notFound("subsystem " + ConfigException.quote(nqn));
        }
        return subsystem;
    }

    public @Nullable NamespaceConfig namespace(NamespaceKey key) {
        SubsystemConfig subsystem = subsystems.get(key.nqn());
        return subsystem == null ? null : subsystem.namespaces().get(key.nsid());
    }

    public @Nullable HostConfig host(String nqn, String hostNqn) {
        SubsystemConfig subsystem = subsystems.get(nqn);
        return subsystem == null ? null : subsystem.hosts().get(hostNqn);
    }

    /** Whether the node, the subsystem or the host is told to wait. */
    public boolean suspends(String nqn, String hostNqn) {
        SubsystemConfig subsystem = subsystems.get(nqn);
        HostProfile host = policies.hosts().get(hostNqn);
        return policies.isDrained()
                || (subsystem != null && subsystem.suspended())
                || (host != null && host.suspended());
    }

    public void forEachNamespace(BiConsumer<NamespaceKey, NamespaceConfig> action) {
        for (SubsystemConfig subsystem : subsystems.values()) {
            subsystem.namespaces().forEach((nsid, ns) -> action.accept(new NamespaceKey(subsystem.nqn(), nsid), ns));
        }
    }

    public Stream<NamespaceConfig> namespaces() {
        return subsystems.values().stream().flatMap(subsystem -> subsystem.namespaces().values().stream());
    }

    /** The same configuration with some of its namespaces replaced. */
    public Configuration withNamespaces(Map<NamespaceKey, NamespaceConfig> replacements) {
        Map<String, SortedMap<Integer, NamespaceConfig>> touched = new HashMap<>();
        replacements.forEach((key, namespace) -> touched.computeIfAbsent(
                        key.nqn(), nqn -> new TreeMap<>(subsystem(nqn).namespaces()))
                .put(key.nsid(), namespace));
        List<SubsystemConfig> changed = new ArrayList<>();
        touched.forEach((nqn, namespaces) -> changed.add(
                subsystem(nqn).withMembers(namespaces, subsystem(nqn).hosts())));
        return new Configuration(listeners, referrals, pools, subsystems.changed(List.of(), changed), policies, memos);
    }

    /** The same with other pools, and with each namespace of a volume led to where that volume is in them. */
    public Configuration withPools(Pools newPools) {
        Map<NamespaceKey, NamespaceConfig> moved = new HashMap<>();
        forEachNamespace((key, namespace) -> {
            if (namespace.backend() instanceof BackendConfig.Volume backend
                    && newPools.volumes().containsKey(backend.volume())
                    && !backend.locatedIn(newPools).equals(backend)) {
                moved.put(key, namespace.withBackend(backend.locatedIn(newPools)));
            }
        });
        return new Configuration(listeners, referrals, newPools, subsystems, policies, memos).withNamespaces(moved);
    }

    /** The namespaces that have each path, be it as a volume or as a file. */
    public Map<Path, List<NamespaceKey>> usersByPath() {
        Map<Path, List<NamespaceKey>> users = new HashMap<>();
        forEachNamespace((key, namespace) -> {
            String path = namespace.backend().path();
            if (path != null) {
                users.computeIfAbsent(Path.of(path), _ -> new ArrayList<>(1)).add(key);
            }
        });
        return users;
    }

    /** Names no listener that was deleted, so that a new target takes it. */
    public ConfigSpec spec() {
        return new ConfigSpec(
                listeners.values().stream().map(ListenerConfig::spec).toList(),
                referrals.values().stream().map(ReferralConfig::spec).toList(),
                pools.poolSpecs(),
                pools.volumeSpecs(),
                policies.hosts().values().stream().map(HostProfile::spec).toList(),
                subsystems.values().stream()
                        .map(subsystem -> subsystem.spec().withListeners(subsystem.listenersAmong(listeners)))
                        .toList());
    }
}
