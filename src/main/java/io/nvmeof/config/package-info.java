/**
 * The desired state. A {@code *Spec} is what an operator wrote, with fields left out; a {@code *Config} is the complete,
 * valid object that is stored. A {@link io.nvmeof.config.Draft} turns the first into the second.
 */
@NullMarked
package io.nvmeof.config;

import org.jspecify.annotations.NullMarked;
