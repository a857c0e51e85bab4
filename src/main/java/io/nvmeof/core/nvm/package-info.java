/** The commands of I/O queues. */
@NullMarked
package io.nvmeof.core.nvm;

import org.jspecify.annotations.NullMarked;
