/** Reads the settings, wires the parts together, and starts and stops them. */
@NullMarked
package io.nvmeof.app;

import org.jspecify.annotations.NullMarked;
