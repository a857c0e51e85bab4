package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.spec.PoolSpec;
import io.nvmeof.config.spec.VolumeSpec;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/** A configuration's pools, and the volumes in them. Immutable; a changed copy shares all that stays. */
public record Pools(PSortedMap<String, PoolConfig> byName, PSortedMap<String, VolumeConfig> volumes) {
    public static final Pools NONE = new Pools(TreePMap.empty(), TreePMap.empty());
    private static final Pattern SNAPSHOT_FILE = Pattern.compile("([^@]+)@([^@]+)\\.img");

    public Pools with(PoolConfig pool) {
        return pool.equals(byName.get(pool.name())) ? this : new Pools(byName.plus(pool.name(), pool), volumes);
    }

    public Pools with(VolumeConfig volume) {
        return volume.equals(volumes.get(volume.name()))
                ? this
                : new Pools(byName, volumes.plus(volume.name(), volume));
    }

    public Pools withoutPool(String name) {
        return new Pools(byName.minus(name), volumes);
    }

    public Pools withoutVolume(String name) {
        return new Pools(byName, volumes.minus(name));
    }

    public Pools withDefaultAt(Path folder) {
        PoolConfig old = byName.getOrDefault(
                PoolConfig.DEFAULT, new PoolConfig(PoolConfig.DEFAULT, null, null, null, null, null));
        return with(
                new PoolConfig(old.name(), folder.toString(), null, old.overcommit(), old.maxVolumeSize(), old.file()));
    }

    /** Returns the volume, or refuses with {@code NOT_FOUND}. */
    public VolumeConfig volume(String name) {
        VolumeConfig volume = volumes.get(name);
        if (volume == null) {
            throw ConfigException.notFound("volume " + quote(name));
        }
        return volume;
    }

    public boolean has(ImageKey key) {
        VolumeConfig volume = volumes.get(key.volume());
        return volume != null && (key.snapshot() == null || volume.snapshots().containsKey(key.snapshot()));
    }

    /** Every volume, and every snapshot. */
    public Stream<ImageKey> keys() {
        return volumes.values().stream().flatMap(VolumeConfig::keys);
    }

    VolumeConfig sourceVolume(ImageKey source) {
        if (!has(source)) {
            throw invalid("source", "there is no " + source + ", or it is not ready");
        }
        return volume(source.volume());
    }

    public PoolConfig poolOf(VolumeConfig volume) {
        return requireNonNull(byName.get(volume.pool()));
    }

    /** The innermost pool whose folder holds a file. */
    String holderOf(String file) {
        return byName.values().stream()
                .filter(pool -> Path.of(file).startsWith(pool.place()))
                .max(Comparator.comparingInt(pool -> pool.place().getNameCount()))
                .orElseThrow(() -> invalid("path", quote(file) + " is in no pool; make a pool of its folder first"))
                .name();
    }

    /** A volume's file, or what stands for its image in Ceph. */
    public Path pathOf(VolumeConfig volume) {
        return volume.path() != null ? Path.of(volume.path()) : pathOf(volume, volume.name());
    }

    public Path pathOf(ImageKey key) {
        VolumeConfig volume = volume(key.volume());
        return key.snapshot() == null ? pathOf(volume) : pathOf(volume, key.label());
    }

    private Path pathOf(VolumeConfig volume, String stem) {
        PoolConfig pool = poolOf(volume);
        return pool.place().resolve(pool.ceph() == null ? stem + ".img" : stem);
    }

    public Optional<ImageKey> snapshotAt(Path file) {
        Matcher name = SNAPSHOT_FILE.matcher(String.valueOf(file.getFileName()));
        return name.matches()
                ? Optional.of(new ImageKey(name.group(1), name.group(2)))
                        .filter(key -> has(key) && pathOf(key).equals(file))
                : Optional.empty();
    }

    /** The names of the volumes that only one of the two has, or that they have as different instances. */
    @SuppressWarnings("ReferenceEquality")
    public NavigableSet<String> volumesUnlike(Pools other) {
        NavigableSet<String> names = new TreeSet<>();
        if (volumes != other.volumes) {
            volumes.forEach((name, volume) -> {
                if (volume != other.volumes.get(name)) {
                    names.add(name);
                }
            });
            other.volumes.keySet().stream()
                    .filter(name -> !volumes.containsKey(name))
                    .forEach(names::add);
        }
        return names;
    }

    /** Null if there is nothing to say. */
    @Nullable
    List<PoolSpec> poolSpecs() {
        List<PoolSpec> specs = byName.values().stream()
                .filter(pool -> !pool.goesWithoutSaying())
                .map(PoolConfig::spec)
                .toList();
        return specs.isEmpty() ? null : specs;
    }

    @Nullable
    List<VolumeSpec> volumeSpecs() {
        return volumes.isEmpty()
                ? null
                : volumes.values().stream().map(VolumeConfig::spec).toList();
    }
}
