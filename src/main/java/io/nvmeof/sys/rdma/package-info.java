/** Typed wrappers for verbs, the RDMA connection manager and the devices in sysfs. */
@NullMarked
package io.nvmeof.sys.rdma;

import org.jspecify.annotations.NullMarked;
