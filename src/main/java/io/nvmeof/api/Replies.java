package io.nvmeof.api;

import io.nvmeof.config.Documents;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Arrays;

/** Builds responses. */
final class Replies {
    private Replies() {}

    static Response ok(Object body) {
        return json(200, body).build();
    }

    static Response.ResponseBuilder json(int status, Object body) {
        return Response.status(status)
                .type(MediaType.APPLICATION_JSON_TYPE)
                .header("Cache-Control", "no-store")
                .header("X-Content-Type-Options", "nosniff")
                .entity(line(body));
    }

    /** JSON with a line end, for those who read it in a terminal. */
    static byte[] line(Object body) {
        byte[] json = Documents.bytes(body);
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[json.length] = '\n';
        return line;
    }
}
