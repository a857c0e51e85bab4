package io.nvmeof.fabric;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Fabrics;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The target's ids and other resources, as {@code rdma resource show} lists them: by the thread that made them. */
record KernelIds(Fabrics fabrics) {
    List<JsonNode> all() {
        return own("cm_id");
    }

    /** How many ids, queue pairs, memory regions and completion queues the process has. */
    Map<String, Integer> resourceCounts() {
        return Stream.of("cm_id", "qp", "mr", "cq")
                .collect(Collectors.toMap(kind -> kind, kind -> own(kind).size()));
    }

    private List<JsonNode> own(String kind) {
        return fabrics.resources(kind).stream()
                .filter(id -> id.path("comm").asText().equals("nvmeof-cm"))
                .toList();
    }

    /** @param source such as {@code 0.0.0.0:4420} or {@code :::4420} */
    List<JsonNode> listening(String source) {
        return all().stream()
                .filter(id -> id.path("state").asText().equals("LISTEN"))
                .filter(id -> id.path("src-addr").asText().equals(source))
                .toList();
    }

    List<String> devicesListening(String source) {
        return listening(source).stream()
                .map(id -> id.path("ifname").asText())
                .sorted()
                .toList();
    }

    /** Those of requests and connections. */
    List<JsonNode> notListening() {
        return all().stream()
                .filter(id -> !id.path("state").asText().equals("LISTEN"))
                .toList();
    }
}
