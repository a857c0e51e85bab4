package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.HostProfile;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.Policies;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.SnapshotConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.field.Secrets;
import io.nvmeof.config.format.Documents;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The differences between two configurations. */
public final class Changes {
    /**
     * One object's difference, as an operator sees it.
     *
     * @param action create, update or delete
     * @param kind listener, referral, pool, volume, snapshot, subsystem, namespace, host, token or drain
     * @param subsystem the NQN of the subsystem that holds a namespace or a host
     * @param fields those that an update changes
     * @param before null unless the values were asked for; likewise {@code after}
     */
    public record Change(
            String action,
            String kind,
            @Nullable String subsystem,
            String name,
            @Nullable List<String> fields,
            @Nullable ObjectNode before,
            @Nullable ObjectNode after) {
        public Change(
                String action, String kind, @Nullable String subsystem, String name, @Nullable List<String> fields) {
            this(action, kind, subsystem, name, fields, null, null);
        }

        public String subject() {
            return subsystem == null ? name : subsystem + "/" + name;
        }

        private List<?> object() {
            return Arrays.asList(kind, subsystem, name);
        }

        private boolean covers(Change other) {
            return fields == null || (other.fields != null && fields.containsAll(other.fields));
        }
    }

    /** A change with the object as it was and as it is. Its values are made only on request, since there may be many. */
    public record Difference(
            Change change, @Nullable Owned<?> old, @Nullable Owned<?> next) {
        /** With the fields that an update changes, or else with all. A key shows only as being there. */
        public Change withValues() {
            return new Change(
                    change.action,
                    change.kind,
                    change.subsystem,
                    change.name,
                    change.fields,
                    old == null ? null : valuesOf(old),
                    next == null ? null : valuesOf(next));
        }

        private ObjectNode valuesOf(Owned<?> object) {
            ObjectNode values = treeOf(object, _ -> Secrets.PLACEHOLDER);
            return change.fields == null ? values : values.retain(change.fields);
        }

        /** The configuration file that has the object, or had it. */
        public Optional<String> file() {
            return Optional.ofNullable(next)
                    .map(Owned::file)
                    .or(() -> Optional.ofNullable(old).map(Owned::file));
        }
    }

    /** A namespace that is created ({@code before} is null), deleted ({@code after} is null) or changed. */
    public record NamespaceChange(
            NamespaceKey key,
            @Nullable NamespaceConfig before,
            @Nullable NamespaceConfig after) {}

    private interface Visitor<K, V> {
        void differs(K key, @Nullable V before, @Nullable V after);
    }

    private Changes() {}

    public static List<NamespaceChange> ofNamespaces(Configuration before, Configuration after) {
        List<NamespaceChange> changes = new ArrayList<>();
        compareSubsystems(
                before,
                after,
                (nqn, old, next) -> compare(
                        namespaces(old),
                        namespaces(next),
                        (nsid, a, b) -> changes.add(new NamespaceChange(new NamespaceKey(nqn, nsid), a, b))));
        return changes;
    }

    public static List<Change> between(Configuration before, Configuration after) {
        return differences(before, after).stream().map(Difference::change).toList();
    }

    public static List<Difference> differences(Configuration before, Configuration after) {
        List<Difference> changes = new ArrayList<>();
        compare(before.listeners(), after.listeners(), describe(changes, "listener", null));
        compare(before.referrals(), after.referrals(), describe(changes, "referral", null));
        compare(before.pools().byName(), after.pools().byName(), describe(changes, "pool", null));
        for (String name : after.pools().volumesUnlike(before.pools())) {
            VolumeConfig old = before.pools().volumes().get(name);
            VolumeConfig next = after.pools().volumes().get(name);
            Changes.<String, VolumeConfig>describe(changes, "volume", null).differs(name, old, next);
            compare(snapshots(old), snapshots(next), describe(changes, "snapshot", null));
        }
        comparePolicies(before.policies(), after.policies(), changes);
        Visitor<String, SubsystemConfig> ownFields = describe(changes, "subsystem", null);
        compareSubsystems(before, after, (nqn, old, next) -> {
            ownFields.differs(nqn, old, next);
            compare(namespaces(old), namespaces(next), describe(changes, "namespace", nqn));
            compare(hosts(old), hosts(next), describe(changes, "host", nqn));
        });
        return changes;
    }

    private static void comparePolicies(Policies before, Policies after, List<Difference> changes) {
        Visitor<String, HostProfile> hosts = describe(changes, "host", null);
        after.hostsUnlike(before)
                .forEach(nqn -> hosts.differs(
                        nqn, before.hosts().get(nqn), after.hosts().get(nqn)));
        compare(before.tokens(), after.tokens(), describe(changes, "token", null));
        if (before.isDrained() != after.isDrained()) {
            changes.add(new Difference(
                    new Change(after.isDrained() ? "create" : "delete", "drain", null, "drain", null), null, null));
        }
    }

    /** Refuses a later draft of an edit if it changes what the first left alone: another change has set that since. */
    public static void refuseUndoing(Proposal first, Proposal later) {
        Map<List<?>, Change> meant = new HashMap<>();
        between(first.before(), first.after()).forEach(change -> meant.put(change.object(), change));
        for (Change change : between(later.before(), later.after())) {
            Change own = meant.get(change.object());
            boolean elsewhere = later.mentions().keysMayDiffer() && change.action.equals("create");
            if (!elsewhere && (own == null || !own.covers(change))) {
                throw conflict("it would undo what another change has done meanwhile to " + change.kind + " "
                        + quote(change.subject()) + "; read that again, and repeat the request");
            }
        }
    }

    private static <K, V extends Owned<V>> Visitor<K, V> describe(
            List<Difference> changes, String kind, @Nullable String nqn) {
        return (key, old, next) -> {
            if (old == null || next == null) {
                changes.add(new Difference(
                        new Change(old == null ? "create" : "delete", kind, nqn, key.toString(), null), old, next));
                return;
            }
            List<String> fields = new ArrayList<>();
            compare(fieldsOf(old), fieldsOf(next), (field, _, _) -> fields.add(field));
            if (!fields.isEmpty()) {
                changes.add(new Difference(new Change("update", kind, nqn, key.toString(), fields), old, next));
            }
        };
    }

    /** With their keys, so that a change of one is named. */
    private static Map<String, JsonNode> fieldsOf(Owned<?> object) {
        Map<String, JsonNode> fields = new LinkedHashMap<>();
        treeOf(object, UnaryOperator.identity()).forEachEntry(fields::put);
        return fields;
    }

    /** @param showKey gives what stands for a key */
    private static ObjectNode treeOf(Owned<?> object, UnaryOperator<String> showKey) {
        HostConfig host = switch (object) {
            case HostConfig entry -> entry;
            case HostProfile profile -> profile.access();
            default -> null;
        };
        ObjectNode tree = Documents.tree(host == null ? object.ownSpec() : object.spec());
        if (host != null) {
            putKey(tree, "dhchapKey", host.keys().host(), showKey);
            putKey(tree, "dhchapControllerKey", host.keys().controller(), showKey);
        } else if (object instanceof PoolConfig pool && pool.ceph() != null) {
            putKey(tree.withObjectProperty("ceph"), "key", pool.ceph().key(), showKey);
        }
        return tree;
    }

    private static void putKey(ObjectNode tree, String field, @Nullable String key, UnaryOperator<String> showKey) {
        if (key != null) {
            tree.put(field, showKey.apply(key));
        }
    }

    private static void compareSubsystems(
            Configuration before, Configuration after, Visitor<String, SubsystemConfig> visitor) {
        compare(
                before.subsystems().notIn(after.subsystems()),
                after.subsystems().notIn(before.subsystems()),
                visitor);
    }

    private static <K, V> void compare(Map<K, V> before, Map<K, V> after, Visitor<K, V> visitor) {
        before.forEach((key, old) -> {
            if (!after.containsKey(key)) {
                visitor.differs(key, old, null);
            }
        });
        after.forEach((key, next) -> {
            V old = before.get(key);
            if (!Objects.equals(old, next)) {
                visitor.differs(key, old, next);
            }
        });
    }

    private static Map<Integer, NamespaceConfig> namespaces(@Nullable SubsystemConfig subsystem) {
        return subsystem == null ? Map.of() : subsystem.namespaces();
    }

    private static Map<String, SnapshotConfig> snapshots(@Nullable VolumeConfig volume) {
        Map<String, SnapshotConfig> byLabel = new TreeMap<>();
        if (volume != null) {
            volume.snapshots()
                    .forEach((name, snapshot) -> byLabel.put(new ImageKey(volume.name(), name).label(), snapshot));
        }
        return byLabel;
    }

    private static Map<String, HostConfig> hosts(@Nullable SubsystemConfig subsystem) {
        return subsystem == null ? Map.of() : subsystem.hosts();
    }
}
