package io.nvmeof.pool;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.store.Chore;
import io.nvmeof.config.store.Chore.Image;
import io.nvmeof.drive.Drives;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a volume or a snapshot lies in one configuration.
 *
 * @param imageId that of the volume's image in Ceph, once it is known
 */
record Slot(
        ImageKey key,
        PoolConfig config,
        Pool pool,
        Image image,
        @Nullable String imageId) {
    static Slot of(ImageKey key, Pools pools, Drives drives) {
        PoolConfig config = pools.poolOf(pools.volume(key.volume()));
        return new Slot(
                key,
                config,
                Pool.of(config, drives),
                Pool.imageOf(key, pools),
                pools.volume(key.volume()).origin().imageId());
    }

    /** A new name in the same pool, for what is to become this image. */
    Slot staging() {
        return at(pool.stagingFor(image));
    }

    Slot at(Image other) {
        return new Slot(key, config, pool, other, other.name().equals(image.name()) ? imageId : null);
    }

    /** What calls to it may hang with. For a volume, it is also the path of its disks. */
    Path path() {
        return pathOf(config, image);
    }

    static Path pathOf(PoolConfig pool, Image image) {
        return pool.place().resolve(image.name() + (image.snapshot() == null ? "" : "@" + image.snapshot()));
    }

    /** Refuses another image that has taken the name. */
    Optional<Pool.Facts> find() {
        Optional<Pool.Facts> found = pool.find(image);
        if (found.filter(facts -> !isThis(facts)).isPresent()) {
            throw ConfigException.conflict(
                    image + " is another image than the one that was " + key + "; delete the volume with purge=false");
        }
        return found;
    }

    boolean isThis(Pool.Facts facts) {
        return imageId == null || (facts.id() + "@").startsWith(imageId + "@");
    }

    Pool.Facts require() {
        return find().orElseThrow(
                        () -> ConfigException.conflict("the data of " + key + " is missing: there is no " + image));
    }

    Chore chore(Chore.Kind kind, @Nullable String id) {
        return new Chore(kind, config, key, image, id, null);
    }
}
