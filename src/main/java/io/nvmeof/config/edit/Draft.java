package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.ListenerConfig;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.Policies;
import io.nvmeof.config.Pools;
import io.nvmeof.config.PortIds;
import io.nvmeof.config.ReferralConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.Subsystems;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Secrets;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostProfileSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SnapshotSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.spec.TokenSpec;
import io.nvmeof.config.spec.VolumeSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The next configuration, while it is being edited. An edit fills in what its spec leaves out and respects what files
 * own. After a refusal the draft is of no further use.
 *
 * <p>A parameter named {@code file} is the configuration file that makes the edit, or null for the API.
 */
public final class Draft {
    private final Configuration before;
    final Instant now;
    final SortedMap<String, ListenerConfig> listeners;
    final SortedMap<String, ReferralConfig> referrals;
    Pools pools;
    Subsystems subsystems;
    Policies policies;
    final Memos memos;
    private final Mentions mentions = new Mentions();
    private final List<String> warnings = new ArrayList<>();

    public Draft(Configuration before, Instant now) {
        this.before = before;
        this.now = now;
        referrals = new TreeMap<>(before.referrals());
        listeners = new TreeMap<>(before.listeners());
        pools = before.pools();
        subsystems = before.subsystems();
        policies = before.policies();
        memos = new Memos(before);
    }

    public Configuration before() {
        return before;
    }

    public SortedMap<String, ListenerConfig> listeners() {
        return Collections.unmodifiableSortedMap(listeners);
    }

    public SortedMap<String, ReferralConfig> referrals() {
        return Collections.unmodifiableSortedMap(referrals);
    }

    public Subsystems subsystems() {
        return subsystems;
    }

    public Mentions mentions() {
        return mentions;
    }

    public void warn(String warning) {
        warnings.add(warning);
    }

    /** Checks the rules that span objects. */
    public Proposal finish() {
        PortIds.assign(before.listeners(), listeners);
        Configuration after = new Configuration(listeners, referrals, pools, subsystems, policies, before.memos());
        after = pools.equals(before.pools()) ? after : after.withPools(pools);
        ConfigRules.check(before, after);
        after = new Configuration(listeners, referrals, pools, after.subsystems(), policies, memos.finish(after));
        return new Proposal(before, after, mentions, List.copyOf(warnings));
    }

    /** @param spec of the key's kind */
    public void put(ObjectKey key, Record spec) {
        switch (key.kind()) {
            case LISTENER -> putListener(key.name(), (ListenerSpec) spec, null);
            case REFERRAL -> putReferral(key.name(), (ReferralSpec) spec, null);
            case SUBSYSTEM -> putSubsystem(key.subsystem(), (SubsystemSpec) spec);
            case NAMESPACE ->
                editMembers(key.subsystem(), (all, _) -> putNamespace(all, key, (NamespaceSpec) spec, null));
            case HOST -> editMembers(key.subsystem(), (_, all) -> putHost(all, key, (HostSpec) spec, null));
            case HOST_PROFILE -> new PolicyEdits(this).putHost(key.name(), (HostProfileSpec) spec, null);
            case TOKEN -> {
                if (!policies.tokens().containsKey(key.name())) {
                    throw ConfigException.notFound(key.toString());
                }
                new PolicyEdits(this).putToken(key.name(), (TokenSpec) spec, "");
            }
            case POOL -> new PoolEdits(this).putPool(key.name(), (PoolSpec) spec, null);
            case VOLUME -> new PoolEdits(this).putVolume(key.name(), (VolumeSpec) spec, null);
            case SNAPSHOT -> new PoolEdits(this).putSnapshot(key.image(), (SnapshotSpec) spec);
        }
    }

    public void delete(ObjectKey key) {
        String nqn = key.subsystem();
        switch (key.kind()) {
            case LISTENER -> refuseIfOwned(key, listeners.remove(key.name()));
            case REFERRAL -> refuseIfOwned(key, referrals.remove(key.name()));
            case SUBSYSTEM -> deleteSubsystem(key);
            case NAMESPACE -> {
                mentions.name(key.namespace());
                editAnyMembers(
                        nqn,
                        (all, _) ->
                                refuseIfOwned(key, all.remove(key.namespace().nsid())));
            }
            case HOST -> editAnyMembers(nqn, (_, all) -> refuseIfOwned(key, all.remove(key.name())));
            case HOST_PROFILE -> new PolicyEdits(this).deleteHost(key);
            case TOKEN -> policies = policies.withoutToken(key.name());
            case POOL -> new PoolEdits(this).deletePool(key);
            case VOLUME -> new PoolEdits(this).deleteVolume(key);
            case SNAPSHOT -> new PoolEdits(this).deleteSnapshot(key.image());
        }
        memos.forget(key);
    }

    void putListener(String name, ListenerSpec spec, @Nullable String file) {
        put(listeners, name, ListenerConfig.from(name, spec, listeners.get(name), file), ObjectKey.ofListener(name));
    }

    void putReferral(String name, ReferralSpec spec, @Nullable String file) {
        ReferralConfig referral = ReferralConfig.from(name, spec, referrals.get(name), file);
        put(referrals, name, referral, ObjectKey.ofReferral(name));
        referral.warnings(listeners.keySet()).forEach(this::warn);
    }

    private void putSubsystem(String nqn, SubsystemSpec spec) {
        if (spec.namespaces() != null) {
            mentions.allOf(nqn);
        }
        if (!subsystems.containsKey(nqn)) {
            memos.forgetWhatTheApiDropped(nqn);
        }
        putOwnFields(nqn, spec, null);
        putMembers(nqn, spec, null, true);
    }

    void putOwnFields(String nqn, SubsystemSpec spec, @Nullable String file) {
        ObjectKey key = ObjectKey.ofSubsystem(nqn);
        SubsystemConfig old = subsystems.containsKey(nqn)
                ? subsystems.get(nqn)
                : memos.of(key).subsystem();
        if (old == null) {
            Nqns.checkNew("nqn", nqn);
        }
        keep(admitted(subsystems.get(nqn), SubsystemConfig.from(nqn, spec, old, file), key));
    }

    /** Puts the namespaces and hosts that {@code spec} lists. With {@code exclusive}, a list removes those not on it. */
    void putMembers(String nqn, SubsystemSpec spec, @Nullable String file, boolean exclusive) {
        editMembers(nqn, (namespaces, hosts) -> {
            Set<Integer> nsids = forEach(
                    "namespaces",
                    spec.namespaces(),
                    "nsid",
                    NamespaceSpec::nsid,
                    (nsid, entry) -> putNamespace(namespaces, ObjectKey.ofNamespace(nqn, nsid), entry, file));
            Set<String> hostNqns = forEach(
                    "hosts",
                    spec.hosts(),
                    "hostNqn",
                    HostSpec::hostNqn,
                    (name, entry) -> putHost(hosts, ObjectKey.ofHost(nqn, name), entry, file));
            if (exclusive && spec.namespaces() != null) {
                others(namespaces, nsids)
                        .forEach(nsid -> refuseIfOwned(ObjectKey.ofNamespace(nqn, nsid), namespaces.remove(nsid)));
            }
            if (exclusive && spec.hosts() != null) {
                others(hosts, hostNqns).forEach(name -> refuseIfOwned(ObjectKey.ofHost(nqn, name), hosts.remove(name)));
            }
        });
    }

    private void deleteSubsystem(ObjectKey key) {
        String nqn = key.subsystem();
        SubsystemConfig old = subsystems.get(nqn);
        subsystems = subsystems.without(nqn);
        mentions.allOf(nqn);
        refuseIfOwned(key, old);
        if (old != null) {
            // A file may have added to it.
            old.namespaces().forEach((nsid, namespace) -> refuseIfOwned(ObjectKey.ofNamespace(nqn, nsid), namespace));
            old.hosts().forEach((name, host) -> refuseIfOwned(ObjectKey.ofHost(nqn, name), host));
            old.namespaces().keySet().forEach(nsid -> mentions.name(new NamespaceKey(nqn, nsid)));
        }
    }

    private void putNamespace(
            Map<Integer, NamespaceConfig> all, ObjectKey key, NamespaceSpec spec, @Nullable String file) {
        int nsid = key.namespace().nsid();
        NamespaceConfig namespace = NamespaceConfig.from(nsid, spec, all.get(nsid), pools, file);
        Nqns.checkNewHosts(all.get(nsid), namespace);
        refuseKeyInNewPath(all.get(nsid), namespace);
        mentions.put(key.namespace(), spec);
        put(all, nsid, namespace, key);
    }

    /** A path that is stored passes, so that its namespace can still be put back. */
    private static void refuseKeyInNewPath(@Nullable NamespaceConfig old, NamespaceConfig next) {
        String path = next.backend().path();
        if (path != null && (old == null || !path.equals(old.backend().path()))) {
            Secrets.refuseIn("backend.path", path);
        }
    }

    private void putHost(Map<String, HostConfig> all, ObjectKey key, HostSpec spec, @Nullable String file) {
        HostConfig old = all.get(key.name());
        HostConfig dropped = memos.of(key).host();
        if (old == null && dropped != null) {
            old = dropped.recalledFor(spec);
        } else if (old == null && key.findIn(before) == null) {
            Nqns.checkNew("hostNqn", key.name());
        }
        put(all, key.name(), HostConfig.from(key.name(), spec, old, now, file), key);
    }

    /** Puts all that {@code spec} lists. A merge keeps what it leaves out; otherwise all else that the API made goes. */
    public void putConfig(ConfigSpec spec, boolean merge) {
        putWhole(merge ? Merges.over(before, spec) : spec, merge);
        keepLockedHosts();
    }

    /** Where a host may connect without its entry, that may be all that asks for its key, so leaving it out must not remove it. */
    void keepLockedHosts() {
        for (SubsystemConfig old : before.subsystems().values()) {
            SubsystemConfig next = subsystems.get(old.nqn());
            boolean anyHost = old.allowAnyHost() && next != null && next.allowAnyHost();
            if (next == null || (!anyHost && next.hostGroups() == null)) {
                continue;
            }
            editMembers(
                    old.nqn(),
                    (_, hosts) -> old.hosts().forEach((hostNqn, host) -> {
                        if (!hosts.containsKey(hostNqn) && getsInWithoutItsKey(host, anyHost, next)) {
                            hosts.put(hostNqn, host);
                            warn(ObjectKey.ofHost(old.nqn(), hostNqn) + " stays, or "
                                    + (next.allowAnyHost() ? "allowAnyHost" : "its group")
                                    + " would let it in with no key; to remove it, "
                                    + (host.authRequired() ? "first list it with dhchapKey: null" : "DELETE it"));
                        }
                    }));
        }
    }

    private boolean getsInWithoutItsKey(HostConfig entry, boolean anyHost, SubsystemConfig subsystem) {
        HostProfile profile = policies.hosts().get(entry.hostNqn());
        boolean hasOwnKey = profile != null && profile.access().authRequired();
        if (profile != null
                && subsystem.hostGroups() != null
                && !Collections.disjoint(profile.groups(), subsystem.hostGroups())) {
            return entry.authRequired() && !hasOwnKey;
        }
        return anyHost && (entry.authRequired() || hasOwnKey);
    }

    /** Replaces each object that {@code spec} lists. */
    public void putWhole(ConfigSpec spec, boolean merge) {
        if (!merge) {
            mentions.all();
        }
        Set<String> names = forEach(
                "listeners",
                spec.listeners(),
                "name",
                ListenerSpec::name,
                (name, listener) -> putListener(name, listener, null));
        Set<String> referralNames = forEach(
                "referrals",
                spec.referrals(),
                "name",
                ReferralSpec::name,
                (name, referral) -> putReferral(name, referral, null));
        new PoolEdits(this).putAll(spec, !merge);
        new PolicyEdits(this).putHosts(spec.hosts(), !merge);
        Set<String> nqns = forEach("subsystems", spec.subsystems(), "nqn", SubsystemSpec::nqn, (nqn, subsystem) -> {
            putOwnFields(nqn, withAbsentListeners(nqn, subsystem), null);
            putMembers(nqn, subsystem, null, !merge);
            if (!merge) {
                removeApiMembers(nqn, subsystem.namespaces() == null, subsystem.hosts() == null);
            }
        });
        if (!merge) {
            others(listeners, names).forEach(name -> removeUnlessOwned(listeners, name, ObjectKey.ofListener(name)));
            others(referrals, referralNames)
                    .forEach(name -> removeUnlessOwned(referrals, name, ObjectKey.ofReferral(name)));
            for (String nqn : others(subsystems, nqns)) {
                removeApiMembers(nqn, true, true);
                SubsystemConfig rest = requireNonNull(subsystems.get(nqn));
                if (rest.file() == null && rest.hasMembers()) {
                    keep(rest.orphaned());
                    warn(ObjectKey.ofSubsystem(nqn) + " stays, open to listed hosts only, because a file adds to it");
                } else if (mayRemove(rest, ObjectKey.ofSubsystem(nqn))) {
                    subsystems = subsystems.without(nqn);
                }
            }
        }
    }

    private void removeApiMembers(String nqn, boolean ofNamespaces, boolean ofHosts) {
        editMembers(nqn, (namespaces, hosts) -> {
            namespaces.values().removeIf(namespace -> ofNamespaces && namespace.file() == null);
            hosts.values().removeIf(host -> ofHosts && host.file() == null);
        });
    }

    /** {@link Configuration#spec} leaves out the names of deleted listeners, and putting it back must change nothing. */
    private SubsystemSpec withAbsentListeners(String nqn, SubsystemSpec spec) {
        SubsystemConfig old = before.subsystems().get(nqn);
        return old != null && Objects.equals(spec.listeners(), old.listenersAmong(listeners))
                ? spec.withListeners(old.listeners())
                : spec;
    }

    private <T extends Owned<T>> void removeUnlessOwned(Map<String, T> objects, String name, ObjectKey key) {
        if (mayRemove(requireNonNull(objects.get(name)), key)) {
            objects.remove(name);
        }
    }

    private boolean mayRemove(Owned<?> object, ObjectKey key) {
        if (object.file() != null) {
            warn(key + " stays, because the file " + object.file() + " defines it");
        }
        return object.file() == null;
    }

    /** One that ends up as it was stays the same instance, which spares every later comparison. */
    void keep(SubsystemConfig subsystem) {
        SubsystemConfig old = before.subsystems().get(subsystem.nqn());
        subsystems = subsystems.with(old != null && old.equals(subsystem) ? old : subsystem);
    }

    void editMembers(String nqn, BiConsumer<Map<Integer, NamespaceConfig>, Map<String, HostConfig>> edit) {
        if (!subsystems.containsKey(nqn)) {
            throw ConfigException.notFound(ObjectKey.ofSubsystem(nqn).toString());
        }
        editAnyMembers(nqn, edit);
    }

    private void editAnyMembers(String nqn, BiConsumer<Map<Integer, NamespaceConfig>, Map<String, HostConfig>> edit) {
        SubsystemConfig subsystem = subsystems.get(nqn);
        if (subsystem != null) {
            SortedMap<Integer, NamespaceConfig> namespaces = new TreeMap<>(subsystem.namespaces());
            SortedMap<String, HostConfig> hosts = new TreeMap<>(subsystem.hosts());
            edit.accept(namespaces, hosts);
            keep(subsystem.withMembers(namespaces, hosts));
        }
    }

    /** Runs {@code action} on each entry of a list in a document, and returns their keys, which must differ. */
    static <K, S> Set<K> forEach(
            String field,
            @Nullable List<S> specs,
            String keyField,
            Function<S, @Nullable K> keyOf,
            BiConsumer<K, S> action) {
        Set<K> keys = new HashSet<>();
        for (S spec : Objects.<List<S>>requireNonNullElse(specs, List.of())) {
            ConfigException.within(field + "[" + keys.size() + "]", () -> {
                K key = Fields.required(keyField, keyOf.apply(spec));
                if (!keys.add(key)) {
                    throw invalid(keyField, quote(key.toString()) + " is in the list twice");
                }
                action.accept(key, spec);
            });
        }
        return keys;
    }

    private static <K> List<K> others(Map<K, ?> objects, Set<K> listed) {
        return objects.keySet().stream().filter(key -> !listed.contains(key)).toList();
    }

    private static <K, T extends Owned<T>> void put(Map<K, T> objects, K name, T object, ObjectKey key) {
        objects.put(name, admitted(objects.get(name), object, key));
    }

    /** A file takes an object over from the API. The API may repeat what a file says, but not change it. */
    static <T extends Owned<T>> T admitted(@Nullable T old, T object, ObjectKey key) {
        if (old == null || old.file() == null || object.file() != null) {
            return object;
        }
        if (!old.equals(object.withFile(old.file()))) {
            refuseIfOwned(key, old);
        }
        return old;
    }

    static void refuseIfOwned(ObjectKey key, @Nullable Owned<?> object) {
        if (object != null && object.file() != null) {
            throw conflict(key + " is defined by the file " + object.file() + "; change it there");
        }
    }
}
