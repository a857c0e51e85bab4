/** What is served to whom, as immutable snapshots. */
@NullMarked
package io.nvmeof.core.catalog;

import org.jspecify.annotations.NullMarked;
