package io.nvmeof.api;

import io.nvmeof.config.Documents;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Builds responses. */
final class Replies {
    private Replies() {}

    static Response ok(Object body) {
        return json(200, body).build();
    }

    /** The body is encoded as the client takes it, so a long one is never in memory whole. */
    static Response.ResponseBuilder json(int status, Object body) {
        return Response.status(status)
                .type(MediaType.APPLICATION_JSON_TYPE)
                .header("Cache-Control", "no-store")
                .header("X-Content-Type-Options", "nosniff")
                .entity((StreamingOutput) out -> {
                    Documents.write(body, new Unflushed(out));
                    out.write('\n');
                });
    }

    /** JSON with a line end, for those who read it in a terminal. */
    static byte[] line(Object body) {
        byte[] json = Documents.bytes(body);
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[json.length] = '\n';
        return line;
    }

    /** A flush would send the headers, and a short reply would then lack its length. */
    private static final class Unflushed extends FilterOutputStream {
        Unflushed(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
        }

        @Override
        public void flush() {}
    }
}
