package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;

import io.nvmeof.nvme.AnaState;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An address on which hosts may connect.
 *
 * @param address an IP address in its shortest form; a link-local one may end in {@code %interface}
 * @param anaStates by group; one that is not here is optimized
 */
public record ListenerConfig(
        String name,
        String address,
        int port,
        @Nullable Integer probePort,
        SortedMap<Integer, AnaState> anaStates,
        @Nullable String file)
        implements Owned<ListenerConfig> {
    public ListenerConfig {
        anaStates = Collections.unmodifiableSortedMap(new TreeMap<>(anaStates));
    }

    static ListenerConfig from(String name, ListenerSpec spec, @Nullable String file) {
        Fields.matches("name", spec.name(), name);
        return new ListenerConfig(
                Fields.name("name", name),
                Addresses.canonical(spec.address()),
                Addresses.port("port", spec.port()),
                spec.probePort() == null ? null : Addresses.port("probePort", spec.probePort()),
                anaStates(spec),
                file);
    }

    private static SortedMap<Integer, AnaState> anaStates(ListenerSpec spec) {
        SortedMap<Integer, AnaState> states = new TreeMap<>();
        if (spec.anaStates() != null) {
            spec.anaStates().forEach((name, state) -> {
                int group = Fields.inRange("anaStates", Fields.integer("anaStates", name), 1, Limits.ANA_GROUPS);
                if (state != null
                        && states.put(group, Fields.choice("anaStates." + group, state, AnaState.class)) != null) {
                    throw invalid("anaStates", "has group " + group + " twice");
                }
            });
        }
        return states;
    }

    /** Whether the kernel would refuse to bind both to one port. */
    boolean sharesAddressWith(ListenerConfig other) {
        boolean sameFamily = address.contains(":") == other.address.contains(":");
        return address.equals(other.address)
                || (sameFamily && (Addresses.isWildcard(address) || Addresses.isWildcard(other.address)));
    }

    ListenerConfig withAnaStates(SortedMap<Integer, AnaState> states) {
        return new ListenerConfig(name, address, port, probePort, states, file);
    }

    public ListenerSpec spec() {
        Map<String, @Nullable String> states = new LinkedHashMap<>();
        anaStates.forEach((group, state) -> states.put(group.toString(), Fields.label(state)));
        return new ListenerSpec(name, address, port, probePort, states);
    }

    @Override
    public ListenerConfig withFile(@Nullable String newFile) {
        return new ListenerConfig(name, address, port, probePort, anaStates, newFile);
    }
}
