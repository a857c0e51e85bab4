package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.quote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.HostConfig;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.SnapshotConfig;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.format.Documents;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The differences between two configurations. */
public final class Changes {
    /**
     * One object's difference, as an operator sees it.
     *
     * @param action create, update or delete
     * @param kind listener, referral, pool, volume, snapshot, subsystem, namespace or host
     * @param subsystem the NQN of the subsystem that holds a namespace or a host
     * @param fields those that an update changes
     */
    public record Change(
            String action,
            String kind,
            @Nullable String subsystem,
            String name,
            @Nullable List<String> fields) {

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
        List<Change> changes = new ArrayList<>();
        compare(before.listeners(), after.listeners(), describe(changes, "listener", null));
        compare(before.referrals(), after.referrals(), describe(changes, "referral", null));
        compare(before.pools().byName(), after.pools().byName(), describe(changes, "pool", null));
        for (String name : after.pools().volumesUnlike(before.pools())) {
            VolumeConfig old = before.pools().volumes().get(name);
            VolumeConfig next = after.pools().volumes().get(name);
            Changes.<String, VolumeConfig>describe(changes, "volume", null).differs(name, old, next);
            compare(snapshots(old), snapshots(next), describe(changes, "snapshot", null));
        }
        Visitor<String, SubsystemConfig> ownFields = describe(changes, "subsystem", null);
        compareSubsystems(before, after, (nqn, old, next) -> {
            ownFields.differs(nqn, old, next);
            compare(namespaces(old), namespaces(next), describe(changes, "namespace", nqn));
            compare(hosts(old), hosts(next), describe(changes, "host", nqn));
        });
        return changes;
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
            List<Change> changes, String kind, @Nullable String nqn) {
        return (key, old, next) -> {
            if (old == null || next == null) {
                changes.add(new Change(old == null ? "create" : "delete", kind, nqn, key.toString(), null));
                return;
            }
            List<String> fields = new ArrayList<>();
            compare(fieldsOf(old), fieldsOf(next), (field, _, _) -> fields.add(field));
            if (!fields.isEmpty()) {
                changes.add(new Change("update", kind, nqn, key.toString(), fields));
            }
        };
    }

    /** A host's and a pool's come with their keys, so that a change of one is named. Only the names of fields leave this class. */
    private static Map<String, JsonNode> fieldsOf(Owned<?> object) {
        Map<String, JsonNode> fields = new LinkedHashMap<>();
        ObjectNode tree = object instanceof HostConfig host
                ? Documents.tree(host.spec())
                        .put("dhchapKey", host.keys().host())
                        .put("dhchapControllerKey", host.keys().controller())
                : Documents.tree(object.ownSpec());
        if (object instanceof PoolConfig pool && pool.ceph() != null) {
            tree.withObjectProperty("ceph").put("key", pool.ceph().key());
        }
        tree.forEachEntry(fields::put);
        return fields;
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
