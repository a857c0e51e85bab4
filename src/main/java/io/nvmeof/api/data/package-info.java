/** The routes that stream the data of volumes and snapshots. */
@NullMarked
package io.nvmeof.api.data;

import org.jspecify.annotations.NullMarked;
