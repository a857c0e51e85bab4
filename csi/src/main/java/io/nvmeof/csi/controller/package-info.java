/** Makes and publishes volumes through the REST API of the targets. It keeps no state. */
@NullMarked
package io.nvmeof.csi.controller;

import org.jspecify.annotations.NullMarked;
