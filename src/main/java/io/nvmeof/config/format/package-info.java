/** Reads JSON and YAML into specs, within limits, and writes JSON. */
@NullMarked
package io.nvmeof.config.format;

import org.jspecify.annotations.NullMarked;
