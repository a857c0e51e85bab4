/** What the controller and the node both know: names, keys, and the form of a call. */
@NullMarked
package io.nvmeof.csi.api;

import org.jspecify.annotations.NullMarked;
