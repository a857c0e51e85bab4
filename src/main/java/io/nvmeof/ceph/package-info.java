/** The clients by which pools and drives reach Ceph. */
@NullMarked
package io.nvmeof.ceph;

import org.jspecify.annotations.NullMarked;
