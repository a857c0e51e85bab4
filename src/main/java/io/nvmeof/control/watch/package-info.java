/** Applies the configuration files whenever they have changed and are whole. */
@NullMarked
package io.nvmeof.control.watch;

import org.jspecify.annotations.NullMarked;
