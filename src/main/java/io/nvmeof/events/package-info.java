/** Lifecycle events and the sink that takes them. Any package may use this one. */
@NullMarked
package io.nvmeof.events;

import org.jspecify.annotations.NullMarked;
