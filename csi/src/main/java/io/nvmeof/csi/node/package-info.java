/** Connects, formats and mounts volumes on one node. It never calls a target's API. */
@NullMarked
package io.nvmeof.csi.node;

import org.jspecify.annotations.NullMarked;
