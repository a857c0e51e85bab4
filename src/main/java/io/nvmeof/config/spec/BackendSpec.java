package io.nvmeof.config.spec;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;

/**
 * A backend as an operator writes it.
 *
 * @param size bytes, in any form that {@link Sizes} reads
 * @param existing whether the file holds the data of this identity already, so that none may be made or padded
 */
public record BackendSpec(
        @Nullable String type,
        @Nullable String path,
        @Nullable String volume,
        @Nullable Size size,
        @Nullable Boolean preallocate,
        @Nullable Boolean existing) {

    /** A number of bytes, which may be written with a unit and is always shown without one. */
    public record Size(@JsonValue long bytes) {}
}
