/** Puts the desired state in force, reads the status back, and wires the service together. */
@NullMarked
package io.nvmeof.control;

import org.jspecify.annotations.NullMarked;
