package io.nvmeof.pool.image;

/** A range of an image that may hold data. */
public record Extent(long offset, long bytes) {
    public long end() {
        return offset + bytes;
    }
}
