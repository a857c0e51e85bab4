/** The command line. It speaks only the REST API, and starts no part of the service. */
@NullMarked
package io.nvmeof.cli;

import org.jspecify.annotations.NullMarked;
