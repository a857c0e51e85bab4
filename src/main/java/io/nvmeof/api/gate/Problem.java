package io.nvmeof.api.gate;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.http.Refusal;
import io.quarkus.runtime.annotations.RegisterForReflection;
import jakarta.ws.rs.WebApplicationException;
import java.util.HashMap;
import java.util.Map;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * An RFC 9457 problem document.
 *
 * @param field the path of the field at fault, if one is
 */
@RegisterForReflection
public record Problem(
        String type,
        String title,
        int status,
        String detail,
        @Nullable String field) {
    private static final Logger LOG = Logger.getLogger(Problem.class);

    public static Problem of(Throwable failure) {
        return switch (failure) {
            case ConfigException refusal -> ofKind(refusal);
            case Refusal refusal -> of(refusal.status(), String.valueOf(refusal.getMessage()), "");
            case WebApplicationException routing ->
                of(
                        routing.getResponse().getStatus(),
                        "no route takes this request; /q/openapi on the management port lists the routes",
                        "");
            default -> {
                LOG.error("A request failed", failure);
                yield of(500, "the target failed unexpectedly; its log has the cause", "");
            }
        };
    }

    Map<String, String> headers() {
        Map<String, String> headers = new HashMap<>(Map.of("Content-Type", "application/problem+json"));
        if (status == 401) {
            headers.put("WWW-Authenticate", "Bearer");
        } else if (status == 503) {
            headers.put("Retry-After", "1");
        }
        return headers;
    }

    private static Problem ofKind(ConfigException refusal) {
        int status = switch (refusal.kind()) {
            case INVALID -> 400;
            case NOT_FOUND -> 404;
            case CONFLICT, IN_USE -> 409;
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
