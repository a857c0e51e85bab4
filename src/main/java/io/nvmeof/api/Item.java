package io.nvmeof.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.Configuration;
import io.nvmeof.config.Limits;
import io.nvmeof.config.edit.Draft;
import org.jspecify.annotations.Nullable;

/**
 * One configured object, as its URL names it. {@link Items} gives every kind the same four verbs.
 *
 * @param <S> its spec
 */
interface Item<S> {
    /** Words for a 404, such as {@code listener 'a'}. */
    String describe();

    Class<S> specType();

    default int maxBodyBytes() {
        return Limits.OBJECT_BODY_BYTES;
    }

    /** Its spec in {@code config}, or null if it is not there. */
    @Nullable
    S spec(Configuration config);

    /** What a merge patch is applied to. */
    default S patchBase(S spec) {
        return spec;
    }

    /** The body of a reply. The object is in {@code config}. */
    ObjectNode view(Views views, Configuration config);

    void put(Draft draft, S spec);

    void delete(Draft draft);
}
