package io.nvmeof.fabric;

import io.nvmeof.lab.Fabrics;
import java.util.List;

import com.fasterxml.jackson.databind.JsonNode;

/** One process's {@code rdma_cm_id}s, as {@code rdma resource show cm_id} lists them. */
record KernelIds(Fabrics fabrics, int pid) {
    List<JsonNode> all() {
        return fabrics.resources("cm_id").stream()
                .filter(id -> id.path("pid").asInt() == pid)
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
        return listening(source).stream().map(id -> id.path("ifname").asText()).sorted().toList();
    }

    /** Those of requests and connections. */
    List<JsonNode> notListening() {
        return all().stream()
                .filter(id -> !id.path("state").asText().equals("LISTEN"))
                .toList();
    }
}
