/** Tells whether a file or a device is the disk that hosts take it for. */
@NullMarked
package io.nvmeof.drive.identity;

import org.jspecify.annotations.NullMarked;
