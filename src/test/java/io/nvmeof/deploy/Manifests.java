package io.nvmeof.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The objects that kustomize makes of a folder. */
record Manifests(List<JsonNode> objects) {
    static Manifests of(Path folder) {
        return new Manifests(TextFiles.parseYaml(Program.run(Program.tool("kubectl"), "kustomize", folder)
                .orThrow()
                .out()));
    }

    List<JsonNode> all(String kind) {
        return objects.stream()
                .filter(object -> object.path("kind").asText().equals(kind))
                .toList();
    }

    JsonNode get(String kind, String name) {
        return all(kind).stream()
                .filter(object -> object.at("/metadata/name").asText().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no " + kind + " named " + name));
    }

    /** The pod of the DaemonSet's template. */
    ObjectNode pod(String name) {
        JsonNode daemonSet = get("DaemonSet", "nvmeof-target");
        ObjectNode pod = daemonSet.at("/spec/template").deepCopy();
        pod.put("apiVersion", "v1").put("kind", "Pod");
        pod.withObject("/metadata").put("name", name).set("namespace", daemonSet.at("/metadata/namespace"));
        return pod;
    }

    /** The init containers, then the others. */
    List<JsonNode> containers() {
        JsonNode spec = pod("").path("spec");
        return Stream.concat(
                        spec.path("initContainers").valueStream(),
                        spec.path("containers").valueStream())
                .toList();
    }

    JsonNode container(String name) {
        return containers().stream()
                .filter(container -> container.path("name").asText().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no container named " + name));
    }
}
