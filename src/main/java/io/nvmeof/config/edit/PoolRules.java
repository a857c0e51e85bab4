package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.conflict;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.SubsystemConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.field.Limits;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The rules between pools, volumes and the namespaces that export them. */
final class PoolRules {
    /** Its quotes and separators in a document. */
    private static final int LABEL_OVERHEAD_BYTES = 16;

    private PoolRules() {}

    static void check(Configuration before, Configuration after) {
        if (before.pools().equals(after.pools())) {
            return;
        }
        checkCounts(after.pools());
        Map<Path, List<NamespaceKey>> users = after.usersByPath();
        for (VolumeConfig old : before.pools().volumes().values()) {
            VolumeConfig next = after.pools().volumes().get(old.name());
            if (next != null) {
                checkStillItsPool(before.pools().poolOf(old), after.pools().poolOf(next), old);
                continue;
            }
            List<NamespaceKey> using = users.get(before.pools().pathOf(old));
            if (using != null) {
                throw conflict(old.key() + " is in use by " + using.getFirst() + "; delete that namespace first");
            }
        }
    }

    /** A folder may move, with its files. */
    private static void checkStillItsPool(PoolConfig old, PoolConfig next, VolumeConfig volume) {
        boolean same = old.ceph() == null
                ? next.ceph() == null
                        && (volume.path() == null
                                || Path.of(volume.path()).startsWith(next.place())
                                || old.place().equals(next.place()))
                : next.ceph() != null && old.ceph().pool().equals(next.ceph().pool());
        if (!same) {
            throw conflict(ObjectKey.ofPool(old.name()) + " cannot become another while it holds " + volume.key());
        }
    }

    private static void checkCounts(Pools pools) {
        ConfigRules.checkCount(pools.byName().size(), Limits.POOLS, "pools");
        ConfigRules.checkCount(pools.volumes().size(), Limits.VOLUMES, "volumes");
        List<Map.Entry<String, String>> labels = new ArrayList<>();
        int snapshots = 0;
        for (VolumeConfig volume : pools.volumes().values()) {
            ConfigRules.checkCount(volume.snapshots().size(), Limits.SNAPSHOTS_PER_VOLUME, "snapshots of one volume");
            snapshots += volume.snapshots().size();
            labels.addAll(volume.labels().entrySet());
            volume.snapshots()
                    .values()
                    .forEach(snapshot -> labels.addAll(snapshot.labels().entrySet()));
        }
        ConfigRules.checkCount(snapshots, Limits.SNAPSHOTS, "snapshots");
        ConfigRules.checkCount(
                (int) labels.stream().map(Map.Entry::getKey).distinct().count(),
                Limits.LABEL_NAMES,
                "different names of labels");
        ConfigRules.checkCount(
                labels.stream()
                        .mapToInt(label ->
                                (label.getKey() + label.getValue()).getBytes(UTF_8).length + LABEL_OVERHEAD_BYTES)
                        .sum(),
                Limits.ALL_LABELS_BYTES,
                "bytes of labels");
    }

    /** Hosts choose a path for a whole ANA group, and each of Ceph's images has a turn of its own. */
    static void checkSharing(SubsystemConfig subsystem) {
        for (NamespaceConfig namespace : subsystem.namespaces().values()) {
            if (namespace.shared() && namespace.backend() instanceof BackendConfig.Volume backend) {
                NamespaceKey key = new NamespaceKey(subsystem.nqn(), namespace.nsid());
                if (backend.storage() instanceof BackendConfig.File) {
                    throw conflict(key + " cannot be shared: only a volume in Ceph can be served by two targets");
                }
                if (subsystem.namespaces().values().stream()
                                .filter(other -> other.anaGroup() == namespace.anaGroup())
                                .count()
                        > 1) {
                    throw conflict(
                            key
                                    + " is a shared volume, and so needs an anaGroup that no other namespace of its subsystem has");
                }
            }
        }
    }

    static void checkLeavesSnapshotsAlone(NamespaceKey key, NamespaceConfig namespace, Pools pools) {
        if (!namespace.readOnly() && namespace.backend() instanceof BackendConfig.File file) {
            Path path = Path.of(file.path());
            Optional<ImageKey> snapshot = pools.snapshotAt(path);
            if (snapshot.isPresent()) {
                throw conflict(key + " would write to " + snapshot.get() + "; make it readOnly, or export a clone");
            }
        }
    }
}
