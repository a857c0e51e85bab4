/** Where blocks are kept: files, block devices, memory, or nowhere. */
@NullMarked
package io.nvmeof.storage;

import org.jspecify.annotations.NullMarked;
