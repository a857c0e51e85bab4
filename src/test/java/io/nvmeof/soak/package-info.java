/** Verified I/O from several hosts under seeded random faults, for as long as is asked. */
@NullMarked
package io.nvmeof.soak;

import org.jspecify.annotations.NullMarked;
