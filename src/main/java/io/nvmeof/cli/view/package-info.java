/** The commands that only look. */
@NullMarked
package io.nvmeof.cli.view;

import org.jspecify.annotations.NullMarked;
