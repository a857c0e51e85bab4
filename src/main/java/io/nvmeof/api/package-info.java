/** The REST API. {@code META-INF/openapi.yaml} describes it, and a test holds the two together. */
@NullMarked
package io.nvmeof.api;

import org.jspecify.annotations.NullMarked;
