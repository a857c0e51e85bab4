/** What a host asks for in an RDMA connect request, and how the target answers. */
@NullMarked
package io.nvmeof.rdma.connect;

import org.jspecify.annotations.NullMarked;
