/** What the command line shows to people and to programs. */
@NullMarked
package io.nvmeof.cli.output;

import org.jspecify.annotations.NullMarked;
