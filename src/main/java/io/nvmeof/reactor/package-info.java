/** The threads that move data, with their mailboxes, ticks and buffer pools. */
@NullMarked
package io.nvmeof.reactor;

import org.jspecify.annotations.NullMarked;
