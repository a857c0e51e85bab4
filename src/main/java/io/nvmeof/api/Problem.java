package io.nvmeof.api;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.nvmeof.config.ConfigException;
import io.quarkus.runtime.annotations.RegisterForReflection;
import org.jspecify.annotations.Nullable;

/**
 * An RFC 9457 problem document.
 *
 * @param field the path of the field at fault, if one is
 */
@RegisterForReflection
record Problem(
        String type,
        String title,
        int status,
        String detail,
        @Nullable String field) {
    static final String MEDIA_TYPE = "application/problem+json";

    static Problem of(int status, String detail) {
        return of(status, detail, "");
    }

    static Problem of(ConfigException refusal) {
        int status = switch (refusal.kind()) {
            case INVALID -> 400;
            case NOT_FOUND -> 404;
            case CONFLICT -> 409;
            case PRECONDITION_FAILED -> 412;
            case TOO_LARGE -> 413;
            case UNAVAILABLE -> 503;
            case NOT_STORED -> 507;
        };
        return of(status, refusal.getMessage(), refusal.field());
    }

    private static Problem of(int status, String detail, String field) {
        String title = HttpResponseStatus.valueOf(status).reasonPhrase();
        return new Problem("about:blank", title, status, detail, field.isEmpty() ? null : field);
    }
}
