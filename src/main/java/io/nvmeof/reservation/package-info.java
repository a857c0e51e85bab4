/** What reservations are and how commands change them, as immutable values and pure functions. */
@NullMarked
package io.nvmeof.reservation;

import org.jspecify.annotations.NullMarked;
