/** Objects as an operator writes them, with fields left out and values not yet checked. */
@NullMarked
package io.nvmeof.config.spec;

import org.jspecify.annotations.NullMarked;
