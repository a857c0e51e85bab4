/** What the Linux NVMe host sees of the packaged service. */
@NullMarked
package io.nvmeof.host;

import org.jspecify.annotations.NullMarked;
