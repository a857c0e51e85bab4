package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.field.Addresses;
import io.nvmeof.config.field.DiscoveryScope;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.TransportType;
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
 * @param advertisedAddress what the discovery log gives in its place, where hosts come through NAT; or null
 * @param tos the traffic class, as the whole byte of the IP header; or null to set none
 * @param portId how the discovery log names it
 * @param anaStates by group; one that is not here is optimized
 */
public record ListenerConfig(
        String name,
        TransportType transport,
        String address,
        int port,
        @Nullable String advertisedAddress,
        @Nullable Integer probePort,
        @Nullable Integer tos,
        int portId,
        DiscoveryScope discovery,
        SortedMap<Integer, AnaState> anaStates,
        @Nullable String file)
        implements Owned<ListenerConfig> {
    private static final int MAX_TOS = 255;

    public ListenerConfig {
        // Stored listeners name no transport unless TCP existed when they were written.
        transport = requireNonNullElse(transport, TransportType.RDMA);
        anaStates = Collections.unmodifiableSortedMap(new TreeMap<>(anaStates));
    }

    public static ListenerConfig from(
            String name, ListenerSpec spec, @Nullable ListenerConfig old, @Nullable String file) {
        Fields.matches("name", spec.name(), name);
        TransportType transport = Addresses.transport(spec.transport());
        if (transport == TransportType.TCP && spec.probePort() != null) {
            throw invalid("probePort", "answers RDMA's datagram requests, so a TCP listener cannot have one");
        }
        return new ListenerConfig(
                Fields.name("name", name),
                transport,
                Addresses.canonical("address", spec.address()),
                Addresses.port("port", spec.port()),

                // A wildcard is none, so that a file can take it from a variable that only some nodes set.
                spec.advertisedAddress() == null || Addresses.isWildcard(spec.advertisedAddress())
                        ? null
                        : Addresses.reachable("advertisedAddress", spec.advertisedAddress()),
                spec.probePort() == null ? null : Addresses.port("probePort", spec.probePort()),
                spec.tos() == null ? null : Fields.inRange("tos", spec.tos(), 0, MAX_TOS),
                PortIds.statedOr(spec.portId(), old == null ? PortIds.UNASSIGNED : old.portId),
                spec.discovery() == null
                        ? DiscoveryScope.ALL
                        : Fields.choice("discovery", spec.discovery(), DiscoveryScope.class),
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
    public boolean sharesAddressWith(ListenerConfig other) {
        boolean sameFamily = address.contains(":") == other.address.contains(":");
        boolean wildcard = Addresses.isWildcard(address) || Addresses.isWildcard(other.address);
        return transport == other.transport && (address.equals(other.address) || (sameFamily && wildcard));
    }

    public boolean hasEndpointOf(ListenerConfig other) {
        return transport == other.transport && address.equals(other.address) && port == other.port;
    }

    public ListenerConfig withDiscovery(int id, DiscoveryScope scope) {
        return new ListenerConfig(
                name, transport, address, port, advertisedAddress, probePort, tos, id, scope, anaStates, file);
    }

    public ListenerConfig withAnaStates(SortedMap<Integer, AnaState> states) {
        return new ListenerConfig(
                name, transport, address, port, advertisedAddress, probePort, tos, portId, discovery, states, file);
    }

    @Override
    public ListenerSpec spec() {
        Map<String, @Nullable String> states = new LinkedHashMap<>();
        anaStates.forEach((group, state) -> states.put(group.toString(), Fields.label(state)));
        return new ListenerSpec(
                name,
                Fields.label(transport),
                address,
                port,
                advertisedAddress,
                probePort,
                tos,
                portId,
                Fields.label(discovery),
                states);
    }

    @Override
    public ListenerConfig withFile(@Nullable String newFile) {
        return new ListenerConfig(
                name,
                transport,
                address,
                port,
                advertisedAddress,
                probePort,
                tos,
                portId,
                discovery,
                anaStates,
                newFile);
    }
}
