package io.nvmeof.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import java.util.List;
import java.util.stream.Stream;

/** A pod as the API server described it at one moment. */
public record Pod(Cluster cluster, JsonNode json) {
    public String name() {
        return json.at("/metadata/name").asText();
    }

    public String address() {
        return json.at("/status/podIP").asText();
    }

    public boolean isReady() {
        return json.at("/status/conditions")
                .valueStream()
                .anyMatch(condition -> condition.path("type").asText().equals("Ready")
                        && condition.path("status").asText().equals("True"));
    }

    public boolean isTerminating() {
        return json.path("metadata").has("deletionTimestamp");
    }

    public boolean replaces(Pod other) {
        return !name().equals(other.name());
    }

    /** The status of a container or an init container, which is missing until the kubelet has reported it. */
    public JsonNode status(String container) {
        return Stream.of("/status/containerStatuses", "/status/initContainerStatuses")
                .flatMap(list -> json.at(list).valueStream())
                .filter(status -> status.path("name").asText().equals(container))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    public int restarts(String container) {
        return status(container).path("restartCount").asInt();
    }

    /** Runs a command in the default container. */
    public Result exec(String... command) {
        return cluster.kubectl("exec", namespace(), name(), "--", List.of(command));
    }

    public String log(String container) {
        return cluster.kubectl("logs", namespace(), name(), "-c", container)
                .orThrow()
                .out();
    }

    /** Goes on until the container ends. */
    Program followLog(String container) {
        return cluster.start(Program.tool("kubectl"), "logs", "--follow", namespace(), name(), "-c", container);
    }

    @Override
    public String toString() {
        return name() + " " + json.path("status");
    }

    private String namespace() {
        return "--namespace=" + json.at("/metadata/namespace").asText();
    }
}
