package io.nvmeof.pool.image;

import io.nvmeof.sys.Memory;

/** Fills a blank image. What {@link ImageReader} says of its methods holds here too. */
public interface ImageWriter extends AutoCloseable {
    /** Smaller holes would fragment a file, and save little. */
    int LEAST_HOLE_BYTES = 64 << 10;

    /** Only a write that reaches the end of the data may end inside a page, and the rest of that page is overwritten. */
    void write(long offset, long address, int bytes);

    /** The same, but long runs of zeros stay holes. */
    default void writeSparse(long offset, long address, int bytes) {
        int start = 0;
        for (int at = 0; at < bytes; at += LEAST_HOLE_BYTES) {
            int length = Math.min(LEAST_HOLE_BYTES, bytes - at);
            if (Memory.equal(address + at, Memory.ZEROS, length)) {
                if (at > start) {
                    write(offset + start, address + start, at - start);
                }
                start = at + length;
            }
        }
        if (bytes > start) {
            write(offset + start, address + start, bytes - start);
        }
    }

    /** Gives it a range of another image without copying, if the file system can. */
    default boolean share(ImageReader source, long offset, long bytes) {
        return false;
    }

    /** Returns once all that was written is durable. */
    void sync();

    @Override
    void close();
}
