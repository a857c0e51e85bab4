/** Puts the desired state in force, and reads the status back. */
@NullMarked
package io.nvmeof.control;

import org.jspecify.annotations.NullMarked;
