/** The commands that make, copy, move and delete volumes. */
@NullMarked
package io.nvmeof.cli.volume;

import org.jspecify.annotations.NullMarked;
