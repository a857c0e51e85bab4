/** Makes, copies, grows and removes the images of volumes, so that a crash leaves the old state or the new. */
@NullMarked
package io.nvmeof.pool;

import org.jspecify.annotations.NullMarked;
