package io.nvmeof.monitoring;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.field.Limits;
import io.nvmeof.nvme.AnaState;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Which namespaces take I/O through some of the given listeners. */
final class OpenPaths {
    private final Configuration config;
    private final Map<String, BitSet> groupsByListener = new HashMap<>();
    private final Map<String, BitSet> groupsBySubsystem = new HashMap<>();

    OpenPaths(Configuration config, Collection<String> listeners) {
        this.config = config;
        for (ListenerConfig listener : config.listeners().values()) {
            if (listeners.contains(listener.name())) {
                BitSet groups = new BitSet();
                groups.set(1, Limits.ANA_GROUPS + 1);
                listener.anaStates().forEach((group, state) -> groups.set(group, state != AnaState.INACCESSIBLE));
                groupsByListener.put(listener.name(), groups);
            }
        }
    }

    boolean leadTo(NamespaceKey key) {
        NamespaceConfig namespace = config.namespace(key);
        return namespace != null
                && groupsBySubsystem
                        .computeIfAbsent(key.nqn(), nqn -> openGroups(config.subsystem(nqn)))
                        .get(namespace.anaGroup());
    }

    private BitSet openGroups(SubsystemConfig subsystem) {
        BitSet open = new BitSet();
        for (String listener : subsystem.listeners() == null ? groupsByListener.keySet() : subsystem.listeners()) {
            BitSet groups = groupsByListener.get(listener);
            if (groups != null) {
                open.or(groups);
            }
        }
        return open;
    }
}
