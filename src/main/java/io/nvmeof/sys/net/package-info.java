/** Sockets, addresses, and waiting for both. */
@NullMarked
package io.nvmeof.sys.net;

import org.jspecify.annotations.NullMarked;
