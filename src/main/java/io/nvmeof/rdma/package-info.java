/** The RDMA transport: queue pairs, capsules, SGLs, RDMA READ and WRITE. */
@NullMarked
package io.nvmeof.rdma;

import org.jspecify.annotations.NullMarked;
