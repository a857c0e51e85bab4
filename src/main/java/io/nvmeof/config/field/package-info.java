/** Single values: their limits, the checks on them, and the refusal that names a field. */
@NullMarked
package io.nvmeof.config.field;

import org.jspecify.annotations.NullMarked;
