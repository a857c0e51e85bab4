/** Limits on the commands and the bytes of a host or a namespace, and a command's wait for its turn. */
@NullMarked
package io.nvmeof.core.limit;

import org.jspecify.annotations.NullMarked;
