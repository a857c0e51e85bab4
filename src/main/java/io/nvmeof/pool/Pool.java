package io.nvmeof.pool;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.Pools;
import io.nvmeof.config.store.Chore.Image;
import io.nvmeof.drive.Drives;
import io.nvmeof.drive.identity.StorageRoots;
import io.nvmeof.pool.image.ImageReader;
import io.nvmeof.pool.image.ImageWriter;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** All that differs between a folder and Ceph. A method may hang with the pool unless it says otherwise, and fails with {@link ConfigException}. */
sealed interface Pool permits FolderPool, CephPool {
    record Space(long capacityBytes, long freeBytes) {}

    /** @param id tells it from any other image that has had or will have its name */
    record Facts(String id, long sizeBytes) {}

    static Pool of(PoolConfig config, Drives drives) {
        return config.ceph() == null ? new FolderPool(config, drives) : new CephPool(config.ceph(), drives.ceph());
    }

    static Image imageOf(ImageKey key, Pools pools) {
        return pools.poolOf(pools.volume(key.volume())).ceph() == null
                ? new Image(pools.pathOf(key).toString(), null)
                : new Image(key.volume(), key.snapshot());
    }

    static String workName() {
        return StorageRoots.WORK_PREFIX + UUID.randomUUID();
    }

    /** A new name under which to make what will become this image. Never hangs. */
    Image stagingFor(Image image);

    /** Refuses a pool that cannot be used. Returns nothing if it does not tell its size. */
    Optional<Space> space();

    Optional<Facts> find(Image image);

    long allocatedBytes(Image image);

    /** Refuses an image that any process has open for hosts. */
    void requireUnused(Image image);

    /** Whether it is an image that a target has made under this name, as far as that can be told. */
    boolean isOwn(Image image);

    /** Those of its snapshots that would keep it from being removed. */
    List<String> bindingSnapshots(Image image);

    ImageReader read(Image image);

    /** Makes a blank image. */
    ImageWriter create(Image staged, long bytes, boolean preallocate);

    /** Gives a finished image its name, durably. It never takes the place of another. */
    void publish(Image staged, Image image);

    /** @param id null for whichever has the name */
    void remove(Image image, @Nullable String id);

    /** Does all of a growth that can fail, and nothing that can be seen. */
    void prepareGrowth(Image image, long bytes, boolean preallocate);

    /** Never shrinks it. */
    void grow(Image image, long bytes);

    /** The one step after which the image has the source's data, or will have. */
    void beginReplacement(Image image, Image source, String sourceId);

    /** Returns whether the replacement had begun. If it had not, the image stays as it is. */
    boolean finishReplacement(Image image, Image source, String sourceId);
}
