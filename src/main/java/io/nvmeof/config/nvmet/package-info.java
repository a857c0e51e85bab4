/** Imports what {@code nvmetcli save} wrote. */
@NullMarked
package io.nvmeof.config.nvmet;

import org.jspecify.annotations.NullMarked;
