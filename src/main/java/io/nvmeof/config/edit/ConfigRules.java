package io.nvmeof.config.edit;

import static io.nvmeof.config.ConfigException.conflict;
import static io.nvmeof.config.ConfigException.quote;

import io.nvmeof.config.ConfigException;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.Identifiers;
import io.nvmeof.config.Limits;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.SubsystemConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rules that span several objects, or an object's old and new forms. Those that need a disk are not here. */
final class ConfigRules {
    private static final List<Identifier> IDENTIFIERS = List.of(
            new Identifier("uuid", Identifiers::uuid, Identifiers.NO_UUID),
            new Identifier("nguid", Identifiers::nguid, Identifiers.NO_NGUID),
            new Identifier("eui64", Identifiers::eui64, Identifiers.NO_EUI64));

    private ConfigRules() {}

    static void check(Configuration before, Configuration after) {
        checkCounts(after);
        if (!before.listeners().equals(after.listeners())) {
            checkPortsDiffer(List.copyOf(after.listeners().values()));
        }
        for (SubsystemConfig subsystem : after.subsystems().values()) {
            checkListenersExist(before.subsystems().get(subsystem.nqn()), subsystem, after);
        }
        List<Changes.NamespaceChange> changes = Changes.ofNamespaces(before, after);
        for (Changes.NamespaceChange change : changes) {
            if (change.before() != null
                    && change.after() != null
                    && change.before().enabled()) {
                checkStillTheSameDisk(change.key(), change.before(), change.after());
            }
        }
        checkUnique(changes, after);
        if (changes.stream()
                .anyMatch(change -> change.after() != null && change.after().hosts() != null)) {
            checkNamespaceHostCount(after);
        }
    }

    private static void checkCounts(Configuration config) {
        int namespaces = 0;
        int hosts = 0;

        for (SubsystemConfig subsystem : config.subsystems().values()) {
            namespaces += subsystem.namespaces().size();
            hosts += subsystem.hosts().size();

            checkCount(subsystem.hosts().size(), Limits.HOSTS_PER_SUBSYSTEM, "hosts in one subsystem");
        }
        checkCount(config.listeners().size(), Limits.LISTENERS, "listeners");
        checkCount(config.referrals().size(), Limits.REFERRALS, "referrals");
        checkCount(config.subsystems().size(), Limits.SUBSYSTEMS, "subsystems");
        checkCount(namespaces, Limits.NAMESPACES, "namespaces");
        checkCount(hosts, Limits.HOSTS, "hosts in all subsystems together");
    }

    private static void checkNamespaceHostCount(Configuration config) {
        int count = config.subsystems().values().stream()
                .flatMap(subsystem -> subsystem.namespaces().values().stream())
                .mapToInt(namespace ->
                        namespace.hosts() == null ? 0 : namespace.hosts().size())
                .sum();
        checkCount(count, Limits.NAMESPACE_HOSTS, "hosts on all namespaces' lists together");
    }

    private static void checkCount(int count, int limit, String what) {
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
        for (Identifier identifier : IDENTIFIERS) {
            checkKept(key, identifier.field(), identifier.of(old).equals(identifier.of(next)));
        }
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

    private record Identifier(String field, Function<Identifiers, String> value, String none) {
        String of(NamespaceConfig namespace) {
            return value.apply(namespace.identifiers());
        }
    }

    private static void checkUnique(List<Changes.NamespaceChange> changes, Configuration all) {
        for (Identifier identifier : IDENTIFIERS) {
            Map<String, NamespaceKey> claimed = new HashMap<>();
            for (Changes.NamespaceChange change : changes) {
                NamespaceConfig after = change.after();
                if (after != null
                        && (change.before() == null
                                || !change.before().identifiers().equals(after.identifiers()))) {
                    claimed.put(identifier.of(after), change.key());
                }
            }
            claimed.remove(identifier.none());
            if (!claimed.isEmpty()) {
                all.subsystems().values().forEach(subsystem -> checkUnclaimed(subsystem, identifier, claimed));
            }
        }
    }

    private static void checkUnclaimed(
            SubsystemConfig subsystem, Identifier identifier, Map<String, NamespaceKey> claimed) {
        for (NamespaceConfig namespace : subsystem.namespaces().values()) {
            String value = identifier.of(namespace);
            NamespaceKey claimant = claimed.get(value);
            if (claimant != null
                    && !(claimant.nsid() == namespace.nsid() && claimant.nqn().equals(subsystem.nqn()))) {
                throw conflict(claimant + " cannot have the " + identifier.field() + " " + value + ", which "
                        + new NamespaceKey(subsystem.nqn(), namespace.nsid()) + " has");
            }
        }
    }
}
