/** The files of the state folder. Each is replaced whole, and carries a version and a checksum. */
@NullMarked
package io.nvmeof.config.store;

import org.jspecify.annotations.NullMarked;
