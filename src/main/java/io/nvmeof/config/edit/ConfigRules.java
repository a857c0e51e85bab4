package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.Totals;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Limits;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rules that span several objects, or an object's old and new forms. Those that need a disk are not here. */
final class ConfigRules {

    private ConfigRules() {}

    static void check(Configuration before, Configuration after) {
        Collection<SubsystemConfig> changed =
                after.subsystems().notIn(before.subsystems()).values();
        changed.forEach(subsystem ->
                checkCount(subsystem.hosts().size(), Limits.HOSTS_PER_SUBSYSTEM, "hosts in one subsystem"));
        checkCounts(after);
        PoolRules.check(before, after);
        changed.forEach(PoolRules::checkSharing);
        if (!before.listeners().equals(after.listeners())) {
            checkPortsDiffer(List.copyOf(after.listeners().values()));
        }
        for (SubsystemConfig subsystem : changed) {
            checkListenersExist(before.subsystems().get(subsystem.nqn()), subsystem, after);
        }
        Map<String, NamespaceKey> claimed = new LinkedHashMap<>();
        for (Changes.NamespaceChange change : Changes.ofNamespaces(before, after)) {
            NamespaceConfig old = change.before();
            NamespaceConfig next = change.after();
            if (next != null) {
                PoolRules.checkLeavesSnapshotsAlone(change.key(), next, after.pools());
            }
            if (next != null && old != null && old.enabled()) {
                checkStillTheSameDisk(change.key(), old, next);
            }
            if (next != null && (old == null || !old.identifiers().equals(next.identifiers()))) {
                next.identifiers().present().forEach(name -> claimed.put(name, change.key()));
            }
        }
        for (String name : claimed.keySet()) {
            for (NamespaceKey key : after.subsystems().holdersOf(name)) {
                Identifiers held = requireNonNull(after.namespace(key)).identifiers();
                checkUnclaimed(key, "uuid", held.uuid(), claimed);
                checkUnclaimed(key, "nguid", held.nguid(), claimed);
                checkUnclaimed(key, "eui64", held.eui64(), claimed);
            }
        }
    }

    private static void checkCounts(Configuration config) {
        Totals totals = config.subsystems().totals();
        checkCount(config.listeners().size(), Limits.LISTENERS, "listeners");
        checkCount(config.referrals().size(), Limits.REFERRALS, "referrals");
        checkCount(config.policies().hosts().size(), Limits.HOST_PROFILES, "hosts under /hosts");
        checkCount(config.policies().tokens().size(), Limits.TOKENS, "named tokens");
        checkCount(config.subsystems().size(), Limits.SUBSYSTEMS, "subsystems");
        checkCount(totals.namespaces(), Limits.NAMESPACES, "namespaces");
        checkCount(totals.hosts(), Limits.HOSTS, "hosts in all subsystems together");
        checkCount(totals.namespaceHosts(), Limits.NAMESPACE_HOSTS, "hosts on all namespaces' lists together");
    }

    static void checkCount(int count, int limit, String what) {
        if (count > limit) {
            throw conflict("there would be " + count + " " + what + "; the limit is " + limit);
        }
    }

    private static void checkPortsDiffer(List<ListenerConfig> listeners) {
        for (int i = 0; i < listeners.size(); i++) {
            ListenerConfig a = listeners.get(i);
            for (ListenerConfig b : listeners.subList(0, i)) {
                boolean samePort = a.port() == b.port();
                boolean sameProbe = a.probePort() != null && a.probePort().equals(b.probePort());
                if ((samePort || sameProbe) && a.sharesAddressWith(b)) {
                    throw conflict("listeners %s (%s) and %s (%s) cannot both have %s"
                            .formatted(
                                    quote(b.name()),
                                    b.address(),
                                    quote(a.name()),
                                    a.address(),
                                    samePort ? "port " + a.port() : "probePort " + a.probePort()));
                }
            }
        }
    }

    /** Only a name that is new to the list must exist: a listener can be deleted and made again under a subsystem. */
    private static void checkListenersExist(
            @Nullable SubsystemConfig old, SubsystemConfig subsystem, Configuration all) {
        if (subsystem.listeners() == null) {
            return;
        }
        List<String> known = old == null || old.listeners() == null ? List.of() : old.listeners();
        for (String name : subsystem.listeners()) {
            if (!all.listeners().containsKey(name) && !known.contains(name)) {
                throw ConfigException.invalid("listeners", "there is no listener " + quote(name))
                        .about("subsystem " + quote(subsystem.nqn()));
            }
        }
    }

    private static void checkStillTheSameDisk(NamespaceKey key, NamespaceConfig old, NamespaceConfig next) {
        checkKept(key, "backend", old.backend().sameStorageAs(next.backend()));
        checkKept(key, "blockSize", Objects.equals(old.blockSize(), next.blockSize()));
        Identifiers known = old.identifiers();
        checkKept(key, "uuid", known.uuid().equals(next.identifiers().uuid()));
        checkKept(key, "nguid", known.nguid().equals(next.identifiers().nguid()));
        checkKept(key, "eui64", known.eui64().equals(next.identifiers().eui64()));
        Long oldSize = old.backend().size();
        Long size = next.backend().size();
        if (oldSize != null && size != null && size < oldSize) {
            throw conflict("the size of " + key + " can only grow, and " + size + " is less than " + oldSize);
        }
    }

    private static void checkKept(NamespaceKey key, String field, boolean kept) {
        if (!kept) {
            throw conflict("the " + field + " of " + key + " cannot change while it is enabled; disable it first");
        }
    }

    private static void checkUnclaimed(
            NamespaceKey key, String field, String value, Map<String, NamespaceKey> claimed) {
        NamespaceKey claimant = claimed.getOrDefault(value, key);
        if (!claimant.equals(key)) {
            throw conflict(claimant + " cannot have the " + field + " " + value + ", which " + key + " has");
        }
    }
}
