package io.nvmeof.csi.controller;

import static io.grpc.Status.Code.ABORTED;
import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.grpc.Status.Code.NOT_FOUND;
import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;

import com.fasterxml.jackson.databind.JsonNode;
import io.grpc.Status;
import io.nvmeof.csi.api.Rest;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One target's REST API.
 *
 * @param isPod whether its address ends with its pod, and so is of no use to a node
 */
record Target(String name, String zone, URI address, boolean isPod, Rest rest) {
    Optional<JsonNode> find(String path) {
        return findTagged(path).map(Rest.Answer::body);
    }

    Optional<Rest.Answer> findTagged(String path) {
        Rest.Answer answer = rest.send("GET", address.resolve("/api/v1" + path), null, Map.of());
        return answer.status() == 404 ? Optional.empty() : Optional.of(checked(answer, ABORTED));
    }

    JsonNode get(String path) {
        return find(path).orElseThrow(() -> refuse(NOT_FOUND, "the target " + name + " has no " + path));
    }

    /** @param conflict what it means for this call if something is in the way */
    JsonNode send(String method, String path, @Nullable Object body, Status.Code conflict) {
        return send(method, path, body, Map.of(), conflict);
    }

    JsonNode send(
            String method, String path, @Nullable Object body, Map<String, String> conditions, Status.Code conflict) {
        return checked(rest.send(method, address.resolve("/api/v1" + path), body, conditions), conflict)
                .body();
    }

    private Rest.Answer checked(Rest.Answer answer, Status.Code conflict) {
        if (answer.status() / 100 == 2) {
            return answer;
        }
        Status.Code code = switch (answer.status()) {
            case 400 -> INVALID_ARGUMENT;
            case 404 -> NOT_FOUND;
            case 409 -> conflict;
            case 412 -> ABORTED;
            case 507 -> RESOURCE_EXHAUSTED;
            default -> UNAVAILABLE;
        };
        throw refuse(
                code,
                "the target " + name + " answered " + answer.status() + ": "
                        + answer.body().path("detail").asText());
    }
}
