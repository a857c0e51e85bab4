package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.field.Secrets;
import io.nvmeof.config.spec.BackendSpec;
import io.nvmeof.config.spec.SnapshotSpec;
import io.nvmeof.config.spec.VolumeSpec;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An image in a pool, which exists whether or not a namespace exports it.
 *
 * @param size the least that it holds; 0 until the pool has been asked
 * @param source what it was cloned from, which need not exist any more
 * @param path that of an adopted file; null for the pool's own name for it
 */
public record VolumeConfig(
        String name,
        String pool,
        long size,
        int blockSize,
        SortedMap<String, String> labels,
        boolean preallocate,
        @Nullable ImageKey source,
        @Nullable String path,
        Origin origin,
        SortedMap<String, SnapshotConfig> snapshots,
        @Nullable String file)
        implements Owned<VolumeConfig> {
    /**
     * @param id tells it from an earlier volume of the same name
     * @param existing whether its image was there before it
     * @param made whether the target made the image, and so deletes it with the volume
     * @param imageId Ceph's, since another target may make another image of the same name
     */
    public record Origin(
            UUID id,
            boolean existing,
            boolean made,
            @Nullable String imageId) {
        public Origin asRestored() {
            return new Origin(id, true, made, imageId);
        }
    }

    public VolumeConfig {
        snapshots = snapshots.isEmpty()
                ? Collections.emptySortedMap()
                : Collections.unmodifiableSortedMap(new TreeMap<>(snapshots));
    }

    /** Leaves the spec's {@code namespace} and {@code snapshots} to the caller. */
    public static VolumeConfig from(
            String name, VolumeSpec spec, @Nullable VolumeConfig old, Pools pools, @Nullable String file) {
        Fields.matches("name", spec.name(), name);
        VolumeConfig base = old != null ? old : fresh(Fields.name("name", name), spec, pools, file != null);
        base.checkKept("pool", spec.pool(), base.pool);
        base.checkKept("blockSize", spec.blockSize(), base.blockSize);
        base.checkKept("source", sourceIn(spec), base.source);
        base.checkKept(
                "path",
                spec.path() == null ? null : Fields.path("path", spec.path()),
                pools.pathOf(base).toString());
        long size = spec.size() == null ? base.size : spec.size().bytes();
        if (size < base.size) {
            throw conflict(
                    old == null
                            ? "the size of a clone is at least its source's, which is " + base.size
                            : "the size of " + base.key() + " can only grow, and " + size + " is less than "
                                    + base.size);
        }
        NamespaceConfig.checkBlockSize(base.blockSize, "size", size == 0 ? null : size);
        boolean preallocate = Boolean.TRUE.equals(spec.preallocate());
        if (preallocate && pools.poolOf(base).ceph() != null) {
            throw invalid("preallocate", "does not apply to a pool of Ceph's");
        }
        return new VolumeConfig(
                name,
                base.pool,
                size,
                base.blockSize,
                Fields.labels(spec.labels()),
                preallocate,
                base.source,
                base.path,
                base.origin,
                base.snapshots,
                file);
    }

    private static VolumeConfig fresh(String name, VolumeSpec spec, Pools pools, boolean byFile) {
        String path = spec.path() == null ? null : Fields.path("path", spec.path());
        Secrets.refuseIn("path", String.valueOf(path));
        ImageKey source = sourceIn(spec);
        // A file goes on naming a clone's source when that has gone, or the state folder has.
        boolean existing = path != null
                || Boolean.TRUE.equals(spec.existing())
                || (byFile && source != null && !pools.has(source));
        VolumeConfig model =
                source == null ? null : existing ? pools.volumes().get(source.volume()) : pools.sourceVolume(source);
        if (spec.size() == null && model == null && !existing) {
            throw invalid("size", "is required, such as \"10GiB\"");
        }
        String pool = spec.pool() != null
                ? spec.pool()
                : path != null ? pools.holderOf(path) : model != null ? model.pool : PoolConfig.DEFAULT;
        PoolConfig home = pools.byName().get(pool);
        if (home == null) {
            throw invalid("pool", "there is no pool " + quote(pool));
        } else if (path != null && !Path.of(path).startsWith(home.place())) {
            throw invalid("path", quote(path) + " is not in the folder of the pool " + quote(pool));
        }
        int blockSize =
                requireNonNullElse(spec.blockSize(), model == null ? NamespaceConfig.MIN_BLOCK_SIZE : model.blockSize);
        long size = model == null || existing
                ? 0
                : model.sizeOf(requireNonNull(source).snapshot());
        return new VolumeConfig(
                name,
                pool,
                size,
                blockSize,
                new TreeMap<>(),
                false,
                source,
                path,
                new Origin(UUID.randomUUID(), existing, !existing, null),
                new TreeMap<>(),
                null);
    }

    private static @Nullable ImageKey sourceIn(VolumeSpec spec) {
        VolumeSpec.Source source = spec.source();
        return source == null
                ? null
                : new ImageKey(
                        Fields.name("source.volume", Fields.required("source.volume", source.volume())),
                        source.snapshot() == null ? null : Fields.name("source.snapshot", source.snapshot()));
    }

    private void checkKept(String field, @Nullable Object stated, @Nullable Object kept) {
        if (stated != null && !stated.equals(kept)) {
            throw conflict("the " + field + " of " + key() + " cannot change");
        }
    }

    private long sizeOf(@Nullable String snapshot) {
        return snapshot == null ? size : requireNonNull(snapshots.get(snapshot)).size();
    }

    public ImageKey key() {
        return new ImageKey(name, null);
    }

    /** Those of its snapshots, and then its own. */
    public Stream<ImageKey> keys() {
        return Stream.concat(
                snapshots.keySet().stream().map(snapshot -> new ImageKey(name, snapshot)), Stream.of(key()));
    }

    public VolumeConfig asFound(long bytes, Origin found) {
        return new VolumeConfig(
                name, pool, bytes, blockSize, labels, preallocate, source, path, found, snapshots, file);
    }

    /** @param snapshot null to remove it */
    public VolumeConfig withSnapshot(String snapshotName, @Nullable SnapshotConfig snapshot) {
        SortedMap<String, SnapshotConfig> all = new TreeMap<>(snapshots);
        all.compute(snapshotName, (_, _) -> snapshot);
        return new VolumeConfig(name, pool, size, blockSize, labels, preallocate, source, path, origin, all, file);
    }

    @Override
    public VolumeSpec spec() {
        return specWith(
                snapshots.isEmpty()
                        ? null
                        : snapshots.values().stream().map(SnapshotConfig::spec).toList());
    }

    @Override
    public VolumeSpec ownSpec() {
        return specWith(null);
    }

    private VolumeSpec specWith(@Nullable List<SnapshotSpec> snapshotSpecs) {
        return new VolumeSpec(
                name,
                pool,
                size == 0 ? null : new BackendSpec.Size(size),
                blockSize,
                labels.isEmpty() ? null : new TreeMap<>(labels),
                preallocate,
                source == null ? null : new VolumeSpec.Source(source.volume(), source.snapshot()),
                path,
                null,
                true,
                snapshotSpecs);
    }

    @Override
    public VolumeConfig withFile(@Nullable String newFile) {
        return new VolumeConfig(
                name, pool, size, blockSize, labels, preallocate, source, path, origin, snapshots, newFile);
    }
}
