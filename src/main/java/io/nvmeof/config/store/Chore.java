package io.nvmeof.config.store;

import io.nvmeof.config.ImageKey;
import io.nvmeof.config.PoolConfig;
import io.nvmeof.config.field.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * Work on one image that brings its pool in line with the stored configuration. It is noted before the change that
 * needs it, is right whether or not that change is stored, and may be done any number of times.
 *
 * @param pool as it was then, since the configuration may not have it
 * @param key what the image is, or is being made for
 * @param id that of the very image that may be removed or grown, or of a replacement's source
 * @param source what the image's data is to be replaced with
 */
public record Chore(
        Kind kind,
        PoolConfig pool,
        ImageKey key,
        Image image,
        @Nullable String id,
        @Nullable Image source) {
    public enum Kind {
        /** The image has a name that is only for work under way. */
        DISCARD,
        /** The image goes, unless the configuration has it. */
        REMOVE,
        /** The image takes on the size that the configuration gives it. */
        GROW,
        REPLACE
    }

    /**
     * An image as its pool names it.
     *
     * @param name a file's path, or the name of Ceph's image
     * @param snapshot only in Ceph, since a folder's snapshots are files of their own
     */
    public record Image(String name, @Nullable String snapshot) {
        @Override
        public String toString() {
            return ConfigException.quote(snapshot == null ? name : name + "@" + snapshot);
        }
    }
}
