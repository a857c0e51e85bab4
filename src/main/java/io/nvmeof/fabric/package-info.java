/**
 * Listeners, devices and the life of connections. One thread, the {@link io.nvmeof.fabric.CmEventLoop}'s, owns all
 * state here and makes the fabric match what the operator asked for, whatever the devices do.
 */
@NullMarked
package io.nvmeof.fabric;

import org.jspecify.annotations.NullMarked;
