/** Drives a QEMU guest with a real kernel, real verbs and the Linux NVMe host from outside. Start at {@link io.nvmeof.lab.Lab}. */
@NullMarked
package io.nvmeof.lab;

import org.jspecify.annotations.NullMarked;
