/** Wire formats of the NVMe specifications. */
@NullMarked
package io.nvmeof.nvme;

import org.jspecify.annotations.NullMarked;
