/** An image's data as a stream of bytes, raw or as a sparse tar archive, in both directions. */
@NullMarked
package io.nvmeof.pool.backup;

import org.jspecify.annotations.NullMarked;
