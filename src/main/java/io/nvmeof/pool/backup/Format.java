package io.nvmeof.pool.backup;

/** How an image's data travels. */
public enum Format {
    /** Every byte, with zeros for the holes. */
    RAW,
    /** A {@link SparseTar}. */
    TAR
}
