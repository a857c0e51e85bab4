/** The TCP transport: listening sockets on a thread of their own, and PDUs on the reactors. */
@NullMarked
package io.nvmeof.tcp;

import org.jspecify.annotations.NullMarked;
