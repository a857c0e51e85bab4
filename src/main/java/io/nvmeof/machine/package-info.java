/** What the machine offers the target, and what it lacks. */
@NullMarked
package io.nvmeof.machine;

import org.jspecify.annotations.NullMarked;
