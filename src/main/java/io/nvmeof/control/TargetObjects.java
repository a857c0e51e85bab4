package io.nvmeof.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.auth.Credentials;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.field.DiscoveryScope;
import io.nvmeof.config.field.Rates;
import io.nvmeof.core.catalog.HostDirectory;
import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.catalog.Portal;
import io.nvmeof.core.catalog.Referral;
import io.nvmeof.core.catalog.Subsystem;
import io.nvmeof.core.limit.RateLimit;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceDefinition;
import io.nvmeof.drive.identity.Disk;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.sys.net.LocalAddress;
import io.nvmeof.transport.ListenAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns stored objects into those that the target serves. */
final class TargetObjects {
    private static final Map<Integer, AnaState> DRAINED = IntStream.rangeClosed(1, AnaState.MAX_GROUP)
            .boxed()
            .collect(Collectors.toUnmodifiableMap(group -> group, _ -> AnaState.INACCESSIBLE));

    private TargetObjects() {}

    static NamespaceDefinition namespace(Disk disk) {
        Identifiers ids = disk.identifiers();
        return new NamespaceDefinition(
                disk.key().nqn(),
                disk.key().nsid(),
                UUID.fromString(ids.uuid()),
                Identifiers.asUuid(ids.nguid()),
                HexFormat.fromHexDigitsToLong(ids.eui64()),
                requireNonNull(disk.blockSize()),
                disk.readOnly(),
                disk.shared(),
                disk.backend().knownBytes());
    }

    static Namespaces.Member member(Namespace namespace, NamespaceConfig config, Namespaces.@Nullable Member old) {
        return new Namespaces.Member(
                namespace,
                config.anaGroup(),
                config.hosts() == null ? null : Set.copyOf(config.hosts()),
                limit(config.limits(), old == null ? null : old.limit()));
    }

    static HostDirectory.Host host(HostProfile profile, HostDirectory.Host old) {
        return new HostDirectory.Host(
                Set.copyOf(profile.groups()),
                profile.access().authRequired() ? credentials(profile.access()) : null,
                profile.suspended(),
                limit(profile.limits(), old.limit()));
    }

    /** One that stays the same keeps its booked turns. */
    private static @Nullable RateLimit limit(@Nullable Rates rates, @Nullable RateLimit old) {
        if (rates == null) {
            return null;
        }
        RateLimit fresh = new RateLimit(rates.iops(), rates.bytesPerSecond());
        return old != null && old.hasRatesOf(fresh) ? old : fresh;
    }

    static Subsystem subsystem(SubsystemConfig config, Namespaces namespaces, HostDirectory directory) {
        return new Subsystem(
                config.nqn(),
                config.serial(),
                config.model(),
                config.allowAnyHost(),
                config.hosts().keySet(),
                config.hosts().values().stream()
                        .filter(HostConfig::authRequired)
                        .collect(Collectors.toMap(HostConfig::hostNqn, TargetObjects::credentials)),
                config.listeners() == null ? null : Set.copyOf(config.listeners()),
                config.controllerIdMin(),
                config.controllerIdMax(),
                namespaces,
                config.hostGroups() == null ? Set.of() : Set.copyOf(config.hostGroups()),
                config.suspended(),
                directory);
    }

    private static Credentials credentials(HostConfig host) {
        List<Credentials.Keys> keys = new ArrayList<>();
        if (host.keys().host() != null) {
            keys.add(keys(host.keys().host(), host.keys().controller(), null));
        }
        host.keys().retired().forEach(old -> keys.add(keys(old.host(), old.controller(), old.expires())));
        return new Credentials(keys, host.hash(), host.group());
    }

    private static Credentials.Keys keys(String host, @Nullable String controller, @Nullable Instant until) {
        return new Credentials.Keys(
                DhchapKey.parse(host), controller == null ? null : DhchapKey.parse(controller), until);
    }

    /** The interfaces of each listener that has a link-local address; none while no interface fits. */
    static Map<String, SortedSet<Integer>> scopes(Configuration config) {
        Map<String, SortedSet<Integer>> scopes = new HashMap<>();
        for (ListenerConfig listener : config.listeners().values()) {
            ListenAddress address = ListenAddress.parse(listener.address());
            if (address.needsZone()) {
                scopes.put(listener.name(), address.interfacesIn(LocalAddress.all()));
            }
        }
        return scopes;
    }

    static Portal portal(ListenerConfig listener, Map<String, SortedSet<Integer>> scopes, boolean drained) {
        SortedSet<Integer> interfaces = scopes.getOrDefault(listener.name(), Collections.emptySortedSet());
        return new Portal(
                listener.name(),
                listener.portId(),
                listener.transport(),
                ListenAddress.parse(requireNonNullElse(listener.advertisedAddress(), listener.address()))
                        .socketAddress(listener.port(), interfaces),
                listener.discovery() == DiscoveryScope.ALL,
                drained ? DRAINED : listener.anaStates());
    }

    static Referral referral(ReferralConfig config) {
        return new Referral(
                config.portId(),
                config.transport(),
                ListenAddress.parse(config.address()).socketAddress(config.port(), Collections.emptySortedSet()),
                config.listeners() == null ? null : Set.copyOf(config.listeners()));
    }
}
