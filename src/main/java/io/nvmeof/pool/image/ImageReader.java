package io.nvmeof.pool.image;

import org.jspecify.annotations.Nullable;

/** Reads an image. Offsets and addresses are multiples of a page. A method may hang with the disk, and fails with {@link ConfigException}. */
public interface ImageReader extends AutoCloseable {
    /** As it was when it was opened. */
    long sizeBytes();

    /** The first range from {@code offset} on that may hold data. */
    @Nullable
    Extent nextExtent(long offset);

    /** The memory must reach to the end of the last page. */
    void read(long offset, long address, int bytes);

    /** No later call reads before this offset. */
    default void skipTo(long offset) {}

    @Override
    void close();
}
