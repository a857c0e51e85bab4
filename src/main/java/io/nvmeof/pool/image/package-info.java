/** Reads, writes and copies images, also while hosts write to them. */
@NullMarked
package io.nvmeof.pool.image;

import org.jspecify.annotations.NullMarked;
