package io.nvmeof.cli.client;

import static java.util.Objects.requireNonNullElse;

import jakarta.json.JsonException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** One target's API. It uses the JDK's older HTTP client, as the newer one takes longer to start than a command may. */
public final class Client {
    private static final int CONNECT_MILLIS = 5000;

    /** The target itself gives up on a silent disk much sooner, but the last part of an upload waits for a sync of all of it. */
    private static final int REPLY_MILLIS = 30 * 60 * 1000;

    private static final int READ_MILLIS = 90 * 1000;
    private static final int EDIT_ATTEMPTS = 5;
    private static final byte[] NO_BODY = {};

    /** @param tag the object's ETag */
    public record Tagged(Node object, String tag) {
        public static final Tagged MISSING = new Tagged(Node.NOTHING, "");
    }

    /** A body that is still arriving. */
    public record Download(InputStream bytes, long length) {}

    private final Endpoint endpoint;

    /** One for all requests, which can then share a connection. */
    private @Nullable SSLSocketFactory tls;

    public Client(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    /** Joins names into a path, each as it is. */
    public static String path(Object... names) {
        StringBuilder path = new StringBuilder();
        for (Object name : names) {
            if (Set.of("", ".", "..").contains(name.toString())) {
                throw Failure.usage("'" + name + "' cannot be a name");
            }
            path.append('/').append(encode(name.toString()));
        }
        return path.toString();
    }

    public static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20");
    }

    public Node get(String path) {
        return read(path).object;
    }

    public Tagged read(String path) {
        return send("GET", path, Map.of(), NO_BODY);
    }

    /** Gives {@link Node#NOTHING} for an object that does not exist. */
    public Tagged find(String path) {
        try {
            return read(path);
        } catch (Failure e) {
            if (e.status() == 404) {
                return Tagged.MISSING;
            }
            throw e;
        }
    }

    public Node put(String path, Node body) {
        return put(path, body, Map.of()).object;
    }

    /** Refuses if the object exists. */
    public Node create(String path, Node body) {
        return put(path, body, Map.of("If-None-Match", "*")).object;
    }

    /** Refuses if the object is no longer as it was read. */
    public Tagged replace(String path, Tagged old, Node body) {
        return put(path, body, old.object.exists() ? Map.of("If-Match", old.tag) : Map.of("If-None-Match", "*"));
    }

    /** Changes an object's own fields, and starts again if someone else comes between. It may be missing. */
    public Tagged edit(String path, UnaryOperator<Node> change) {
        for (int attempt = 1; ; attempt++) {
            Tagged old = find(path);
            Node own = old.object.at("nqn").exists()
                    ? old.object.without("namespaces").without("hosts")
                    : old.object;
            try {
                return replace(path, old, change.apply(own).without("status"));
            } catch (Failure e) {
                if (e.status() != 412 || attempt == EDIT_ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** For an {@link #edit} that must not make the object. */
    public static Node existing(Node object) {
        if (!object.exists()) {
            throw Failure.refused("the object has been deleted meanwhile");
        }
        return object;
    }

    private Tagged put(String path, Node body, Map<String, String> headers) {
        return send("PUT", path, headers, body.json().getBytes(StandardCharsets.UTF_8));
    }

    public Node post(String path) {
        return send("POST", path, Map.of(), NO_BODY).object;
    }

    public Node delete(String path) {
        return delete(path, Map.of());
    }

    public Node delete(String path, Map<String, String> headers) {
        return send("DELETE", path, headers, NO_BODY).object;
    }

    public Tagged send(String method, String path, Map<String, String> headers, byte[] body) {
        try {
            HttpURLConnection connection = open(method, path, headers);
            if (method.equals("PUT") || method.equals("POST")) {
                connection.setDoOutput(true);
                connection.getOutputStream().write(body);
            }
            try (InputStream in = replyTo(connection)) {
                return new Tagged(
                        connection.getResponseCode() == 204 ? Node.NOTHING : Node.read(in),
                        requireNonNullElse(connection.getHeaderField("ETag"), ""));
            }
        } catch (IOException | JsonException e) {
            throw unreachable(e);
        }
    }

    public Download download(String path) {
        try {
            HttpURLConnection connection = open("GET", path, Map.of());
            connection.setReadTimeout(REPLY_MILLIS);
            return new Download(replyTo(connection), connection.getContentLengthLong());
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private HttpURLConnection open(String method, String path, Map<String, String> headers) throws IOException {
        if (tls == null && endpoint.url().startsWith("https:")) {
            tls = endpoint.caFile() == null
                    ? (SSLSocketFactory) SSLSocketFactory.getDefault()
                    : Trust.in(endpoint.caFile());
            // Or each connection would first load all of the JDK's certificates, for nothing.
            HttpsURLConnection.setDefaultSSLSocketFactory(tls);
        }
        var connection = (HttpURLConnection)
                URI.create(endpoint.url() + "/api/v1" + path).toURL().openConnection(Proxy.NO_PROXY);
        if (tls != null && connection instanceof HttpsURLConnection secure) {
            secure.setSSLSocketFactory(tls);
        }
        connection.setRequestMethod(method);
        connection.setInstanceFollowRedirects(false);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(method.equals("GET") ? READ_MILLIS : REPLY_MILLIS);
        connection.setRequestProperty("Authorization", "Bearer " + endpoint.token());
        connection.setRequestProperty("Accept", "*/*");
        connection.setRequestProperty("Content-Type", "application/json");
        headers.forEach(connection::setRequestProperty);
        return connection;
    }

    private InputStream replyTo(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        if (status / 100 == 2) {
            return connection.getInputStream();
        }
        if (status == 401 && endpoint.token().isEmpty()) {
            throw Failure.ofReply(
                    status,
                    "there is no token for " + endpoint
                            + "; set NVMEOF_API_TOKEN or NVMEOF_API_TOKEN_FILE, or run this as root on the target's machine");
        }
        try (InputStream problem = connection.getErrorStream()) {
            boolean ours = problem != null && "application/problem+json".equals(connection.getContentType());
            throw Failure.ofReply(
                    status,
                    ours
                            ? Node.read(problem).text("detail")
                            : endpoint + " has answered with the status " + status + "; is it the target's API?");
        }
    }

    private Failure unreachable(Exception cause) {
        if (cause instanceof SSLHandshakeException && cause.getCause() instanceof CertificateException) {
            return new Failure(
                    Failure.Exit.FAILED,
                    "the certificate of " + endpoint
                            + " is not trusted, or is for another name; give its issuer's with --ca-file or NVMEOF_API_CA_FILE");
        }
        String reason = cause instanceof UnknownHostException ? "its name is not known" : cause.getMessage();
        return new Failure(Failure.Exit.UNAVAILABLE, "no answer from the target at " + endpoint + ": " + reason);
    }
}
