/** What commands are counted by, on the I/O path and with no lock. */
@NullMarked
package io.nvmeof.core.counters;

import org.jspecify.annotations.NullMarked;
