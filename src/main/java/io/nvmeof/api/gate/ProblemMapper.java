package io.nvmeof.api.gate;

import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;

/** Answers every failure with a problem document. */
@Provider
public final class ProblemMapper implements ExceptionMapper<Exception> {
    @Override
    public Response toResponse(Exception failure) {
        Problem problem = Problem.of(failure);
        Response.ResponseBuilder response = Response.status(problem.status()).entity(Replies.line(problem));
        problem.headers().forEach(response::header);
        return response.build();
    }
}
