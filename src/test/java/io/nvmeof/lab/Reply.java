package io.nvmeof.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpHeaders;

/** An HTTP response from the service. */
public record Reply(String request, int status, HttpHeaders headers, String body) {
    public Reply orThrow() {
        if (status / 100 != 2) {
            throw new AssertionError(toString());
        }
        return this;
    }

    public JsonNode json() {
        return Json.parse(body);
    }

    @Override
    public String toString() {
        return request + " gave " + status + ": " + body;
    }
}
