/** The desired state: each object complete and valid, as it is stored, and the rules for its fields. */
@NullMarked
package io.nvmeof.config;

import org.jspecify.annotations.NullMarked;
