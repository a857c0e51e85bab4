/** Makes the next configuration from the present one and a document, and checks it as a whole. */
@NullMarked
package io.nvmeof.config.edit;

import org.jspecify.annotations.NullMarked;
