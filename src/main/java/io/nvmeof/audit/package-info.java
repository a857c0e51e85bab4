/** The durable record of who changed what. */
@NullMarked
package io.nvmeof.audit;

import org.jspecify.annotations.NullMarked;
