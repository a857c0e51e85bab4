/** How the command line finds a target and talks to it. */
@NullMarked
package io.nvmeof.cli.client;

import org.jspecify.annotations.NullMarked;
