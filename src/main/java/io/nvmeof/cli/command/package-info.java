/** What all commands share, and those for the node, its hosts and its tokens. */
@NullMarked
package io.nvmeof.cli.command;

import org.jspecify.annotations.NullMarked;
