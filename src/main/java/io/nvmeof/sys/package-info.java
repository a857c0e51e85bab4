/** Thin typed wrappers over the generated bindings. The only downcalls are here. */
@NullMarked
package io.nvmeof.sys;

import org.jspecify.annotations.NullMarked;
