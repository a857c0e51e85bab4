/** The commands of admin queues, with the identify data and log pages that they return. */
@NullMarked
package io.nvmeof.core.admin;

import org.jspecify.annotations.NullMarked;
