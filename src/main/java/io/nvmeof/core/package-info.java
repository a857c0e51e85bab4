/** Subsystems, namespaces, controllers and the commands that they answer. Knows no transport. */
@NullMarked
package io.nvmeof.core;

import org.jspecify.annotations.NullMarked;
