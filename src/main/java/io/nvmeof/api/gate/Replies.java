package io.nvmeof.api.gate;

import io.nvmeof.config.format.Documents;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Builds responses. */
public final class Replies {
    private Replies() {}

    public static Response ok(Object body) {
        return json(200, body).build();
    }

    /** The body is encoded as the client takes it, so a long one is never in memory whole. */
    public static Response.ResponseBuilder json(int status, Object body) {
        return Response.status(status)
                .type(MediaType.APPLICATION_JSON_TYPE)
                .header("Cache-Control", "no-store")
                .header("X-Content-Type-Options", "nosniff")
                .entity((StreamingOutput) out -> send(body, new ToClient(out)));
    }

    private static void send(Object body, ToClient out) throws IOException {
        try {
            Documents.write(body, out);
            out.write(new byte[] {'\n'});
        } catch (IOException e) {
            if (!out.hasGone) {
                throw e;
            }
        }
    }

    /** JSON with a line end, for those who read it in a terminal. */
    public static byte[] line(Object body) {
        byte[] json = Documents.bytes(body);
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[json.length] = '\n';
        return line;
    }

    /** Tells a client that has left, which is no fault of the target's, from a failure to encode. */
    private static final class ToClient extends FilterOutputStream {
        private boolean hasGone;

        ToClient(OutputStream out) {
            super(out);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            try {
                out.write(bytes, offset, length);
            } catch (IOException e) {
                hasGone = true;
                throw e;
            }
        }

        /** A flush would send the headers, and a short reply would then lack its length. */
        @Override
        public void flush() {}
    }
}
