/** A namespace on the reactors: the commands in its store, its fences and its reservations. */
@NullMarked
package io.nvmeof.core.namespace;

import org.jspecify.annotations.NullMarked;
