/** Ceph's librados and librbd. Only this package loads them, and only once a pool needs them. */
@NullMarked
package io.nvmeof.sys.rbd;

import org.jspecify.annotations.NullMarked;
