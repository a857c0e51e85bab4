/** What a transport is, and what all share: listeners, limits on queues and the stall deadline. */
@NullMarked
package io.nvmeof.transport;

import org.jspecify.annotations.NullMarked;
