package io.nvmeof.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * The service's REST API. Paths are relative to {@code /api/v1}. A body is JSON text, or anything that {@link
 * Json#write} takes. All but {@link #send} fail on a status outside 2xx.
 */
public final class Api {
    private final Http http;
    private final String token;

    Api(Http http, String token) {
        this.http = http;
        this.token = token;
    }

    /** A name or an NQN as one segment of a path. */
    public static String segment(String name) {
        return URLEncoder.encode(name, StandardCharsets.UTF_8).replace("+", "%20");
    }

    public URI address() {
        return http.base();
    }

    public JsonNode get(String path) {
        return send("GET", path, "").orThrow().json();
    }

    public JsonNode put(String path, Object body) {
        return send("PUT", path, body).orThrow().json();
    }

    public JsonNode patch(String path, Object body) {
        return send("PATCH", path, body, Map.of("Content-Type", "application/merge-patch+json"))
                .orThrow()
                .json();
    }

    public void post(String path) {
        send("POST", path, "").orThrow();
    }

    public void delete(String path) {
        send("DELETE", path, "").orThrow();
    }

    public Reply send(String method, String path, Object body) {
        return send(method, path, body, Map.of());
    }

    /** The given headers replace the default ones, which are the token and a JSON content type. */
    public Reply send(String method, String path, Object body, Map<String, String> headers) {
        Map<String, String> all =
                new HashMap<>(Map.of("Authorization", "Bearer " + token, "Content-Type", "application/json"));
        all.putAll(headers);
        return http.send(method, "/api/v1" + path, body instanceof String text ? text : Json.write(body), all);
    }

    /** Puts a listener and waits until it listens. */
    public void listen(String name, String address, int port) {
        listen(name, "rdma", address, port);
    }

    public void listenOnTcp(String name, String address, int port) {
        listen(name, "tcp", address, port);
    }

    private void listen(String name, String transport, String address, int port) {
        String path = "/listeners/" + segment(name);
        put(path, Map.of("transport", transport, "address", address, "port", port));
        Wait.until(
                path + " listens", () -> get(path).at("/status/state").asText().equals("listening"));
    }

    /** Puts a subsystem that any host may use, with the given backends as namespaces 1, 2, ... */
    public void export(String nqn, Backend... backends) {
        String path = "/subsystems/" + segment(nqn);
        put(path, Map.of("allowAnyHost", true));
        for (int i = 0; i < backends.length; i++) {
            put(path + "/namespaces/" + (i + 1), Map.of("backend", backends[i]));
        }
    }
}
