package io.nvmeof.config.edit;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.BackendConfig;
import io.nvmeof.config.ImageKey;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.ObjectKey;
import io.nvmeof.config.Owned;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.SnapshotConfig;
import io.nvmeof.config.VolumeConfig;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Limits;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.SnapshotGroupSpec;
import io.nvmeof.config.spec.SnapshotSpec;
import io.nvmeof.config.spec.VolumeSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A draft's edits to pools, volumes and snapshots. Only a deletion by name removes one, since they hold data. */
public record PoolEdits(Draft draft) {
    void putPool(String name, PoolSpec spec, @Nullable String file) {
        PoolConfig old = draft.pools.byName().get(name);
        draft.pools =
                draft.pools.with(Draft.admitted(old, PoolConfig.from(name, spec, old, file), ObjectKey.ofPool(name)));
    }

    void deletePool(ObjectKey key) {
        if (key.name().equals(PoolConfig.DEFAULT)) {
            throw conflict("the default pool cannot be deleted");
        }
        Draft.refuseIfOwned(key, draft.pools.byName().get(key.name()));
        draft.pools.volumes().values().stream()
                .filter(volume -> volume.pool().equals(key.name()))
                .findFirst()
                .ifPresent(volume -> {
                    throw conflict(key + " still holds " + volume.key());
                });
        draft.pools = draft.pools.withoutPool(key.name());
    }

    void putVolume(String name, VolumeSpec spec, @Nullable String file) {
        VolumeConfig old = draft.pools.volumes().get(name);
        NamespaceKey exporter = exporterIn(spec);
        VolumeConfig volume =
                VolumeConfig.from(name, exporter == null ? spec : adopting(spec, exporter), old, draft.pools, file);
        if (old == null && volume.origin().existing()) {
            volume = withSnapshots(volume, spec);
        } else if (old == null && spec.snapshots() != null) {
            throw invalid("snapshots", "lists those of an existing volume, and takes none");
        }
        draft.pools = draft.pools.with(Draft.admitted(old, volume, volume.key().object()));
        if (exporter != null) {
            draft.editMembers(
                    exporter.nqn(),
                    (namespaces, _) ->
                            namespaces.computeIfPresent(exporter.nsid(), (_, namespace) -> exporting(name, namespace)));
        }
    }

    private static @Nullable NamespaceKey exporterIn(VolumeSpec spec) {
        VolumeSpec.Exporter stated = spec.namespace();
        return stated == null
                ? null
                : new NamespaceKey(
                        Fields.required("namespace.subsystem", stated.subsystem()),
                        Fields.required("namespace.nsid", stated.nsid()));
    }

    private VolumeSpec adopting(VolumeSpec spec, NamespaceKey key) {
        NamespaceConfig namespace = draft.before().namespace(key);
        if (namespace == null || !(namespace.backend().storage() instanceof BackendConfig.File backend)) {
            throw invalid("namespace", namespace == null ? "there is no " + key : key + " has no file");
        }
        Fields.matches("path", spec.path(), backend.path());
        Fields.matches("blockSize", spec.blockSize(), requireNonNull(namespace.blockSize()));
        return new VolumeSpec(
                spec.name(),
                spec.pool(),
                spec.size(),
                namespace.blockSize(),
                spec.labels(),
                spec.preallocate(),
                spec.source(),
                backend.path(),
                null,
                true,
                null);
    }

    /** One that a file defines goes on naming the path, which comes to the same. */
    private NamespaceConfig exporting(String volume, NamespaceConfig namespace) {
        BackendConfig old = namespace.backend();
        return namespace.file() != null
                ? namespace
                : namespace.withBackend(new BackendConfig.Volume(volume, requireNonNull(old.path()), old.seen()));
    }

    private VolumeConfig withSnapshots(VolumeConfig bare, VolumeSpec spec) {
        List<SnapshotConfig> snapshots = new ArrayList<>();
        Draft.forEach(
                "snapshots",
                spec.snapshots(),
                "name",
                SnapshotSpec::name,
                (name, snapshot) -> snapshots.add(SnapshotConfig.from(
                        name, new SnapshotSpec(name, snapshot.labels(), true, snapshot.createdAt()), null, draft.now)));
        ConfigRules.checkCount(snapshots.size(), Limits.SNAPSHOTS_PER_VOLUME, "snapshots of one volume");
        VolumeConfig volume = bare;
        for (SnapshotConfig snapshot : snapshots) {
            volume = volume.withSnapshot(snapshot.name(), snapshot);
        }
        return volume;
    }

    void deleteVolume(ObjectKey key) {
        Draft.refuseIfOwned(key, draft.pools.volumes().get(key.name()));
        draft.pools = draft.pools.withoutVolume(key.name());
    }

    void putSnapshot(ImageKey key, SnapshotSpec spec) {
        VolumeConfig volume = draft.pools.volume(key.volume());
        String name = requireNonNull(key.snapshot());
        draft.pools = draft.pools.with(volume.withSnapshot(
                name, SnapshotConfig.from(name, spec, volume.snapshots().get(name), draft.now)));
    }

    /** Gives each volume a snapshot of this name, all of one instant. */
    public void putSnapshots(String name, List<ImageKey> keys, SnapshotGroupSpec spec) {
        Set<Optional<Long>> instants = keys.stream()
                .map(key -> Optional.ofNullable(
                                draft.pools.volume(key.volume()).snapshots().get(name))
                        .map(SnapshotConfig::createdEpochMillis))
                .collect(Collectors.toSet());
        if (instants.size() > 1) {
            throw conflict("some of the volumes have a snapshot " + quote(name) + " of another instant");
        }
        keys.forEach(key -> putSnapshot(key, new SnapshotSpec(name, spec.labels(), null, null)));
    }

    void deleteSnapshot(ImageKey key) {
        if (draft.pools.has(key)) {
            draft.pools = draft.pools.with(
                    draft.pools.volume(key.volume()).withSnapshot(requireNonNull(key.snapshot()), null));
        }
    }

    /** @param whole whether the document is to say all that exists */
    void putAll(ConfigSpec spec, boolean whole) {
        Draft.forEach("pools", spec.pools(), "name", PoolSpec::name, (name, pool) -> putPool(name, pool, null));
        Set<String> listed = Draft.forEach(
                "volumes", spec.volumes(), "name", VolumeSpec::name, (name, volume) -> putVolume(name, volume, null));
        int leftOut = draft.pools.volumes().size() - listed.size();
        if (whole && leftOut > 0) {
            draft.warn("the volumes that the document leaves out stay (" + leftOut + "); only a DELETE removes one");
        }
    }

    /** What no file defines any more passes to the API. */
    void releaseAllBut(Set<ObjectKey> defined) {
        for (PoolConfig pool : draft.pools.byName().values()) {
            if (isDropped(pool, ObjectKey.ofPool(pool.name()), defined)) {
                draft.pools = draft.pools.with(pool.withFile(null));
            }
        }
        for (VolumeConfig volume : draft.pools.volumes().values()) {
            if (isDropped(volume, volume.key().object(), defined)) {
                draft.pools = draft.pools.with(volume.withFile(null));
            }
        }
    }

    private boolean isDropped(Owned<?> object, ObjectKey key, Set<ObjectKey> defined) {
        boolean dropped = object.file() != null && !defined.contains(key);
        if (dropped) {
            draft.warn(key + " is no longer in " + object.file() + "; it stays, and now belongs to the API");
        }
        return dropped;
    }
}
