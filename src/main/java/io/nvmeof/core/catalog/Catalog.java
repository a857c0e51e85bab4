package io.nvmeof.core.catalog;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Everything that is served, at one moment. */
public final class Catalog {
    private final Map<String, Subsystem> subsystems = new LinkedHashMap<>();
    private final List<Portal> portals;
    private final List<Referral> referrals;
    private final long discoveryGeneration;

    /** An empty one. Its generation starts from the time, so that it is not repeated after a restart. */
    public Catalog() {
        portals = List.of();
        referrals = List.of();
        discoveryGeneration = System.currentTimeMillis();
    }

    public Catalog(
            Catalog previous, Collection<Subsystem> subsystems, Collection<Portal> portals, List<Referral> referrals) {
        this.referrals = List.copyOf(referrals);
        subsystems.forEach(subsystem -> this.subsystems.put(subsystem.nqn(), subsystem));
        this.portals =
                portals.stream().sorted(Comparator.comparing(Portal::name)).toList();
        discoveryGeneration = previous.discoveryGeneration + (isDiscoveredLike(previous) ? 0 : 1);
    }

    private boolean isDiscoveredLike(Catalog other) {
        return listings().equals(other.listings())
                && referrals.equals(other.referrals)
                && List.copyOf(subsystems.keySet()).equals(List.copyOf(other.subsystems.keySet()))
                && subsystems().stream().allMatch(own -> own.isDiscoveredLike(requireNonNull(other.find(own.nqn()))));
    }

    private List<Portal.Listing> listings() {
        return portals.stream().map(Portal::listing).toList();
    }

    @Nullable
    public Portal portal(String name) {
        return portals.stream()
                .filter(portal -> portal.name().equals(name))
                .findAny()
                .orElse(null);
    }

    List<Referral> referrals() {
        return referrals;
    }

    @Nullable
    public Subsystem find(String nqn) {
        return subsystems.get(nqn);
    }

    public Collection<Subsystem> subsystems() {
        return subsystems.values();
    }

    List<Portal> portals() {
        return portals;
    }

    public long discoveryGeneration() {
        return discoveryGeneration;
    }
}
