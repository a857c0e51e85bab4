/** Health checks and meters. They only read, and never wait for a change, a reactor or a disk. */
@NullMarked
package io.nvmeof.monitoring;

import org.jspecify.annotations.NullMarked;
