package io.nvmeof.api;

import io.nvmeof.config.ConfigException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import org.jboss.logging.Logger;

/** Answers every failure with a problem document. */
@Provider
public final class ProblemMapper implements ExceptionMapper<Exception> {
    private static final Logger LOG = Logger.getLogger(ProblemMapper.class);

    @Override
    public Response toResponse(Exception failure) {
        Problem problem = switch (failure) {
            case ConfigException refusal -> Problem.of(refusal);
            case WebApplicationException routing ->
                Problem.of(
                        routing.getResponse().getStatus(),
                        "no route takes this request; /q/openapi on the management port lists the routes");
            default -> {
                LOG.error("A request failed", failure);
                yield Problem.of(500, "the target failed unexpectedly; its log has the cause");
            }
        };
        return Response.status(problem.status())
                .type(Problem.MEDIA_TYPE)
                .entity(Replies.line(problem))
                .build();
    }
}
