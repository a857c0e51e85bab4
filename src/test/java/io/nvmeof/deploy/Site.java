package io.nvmeof.deploy;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;
import java.util.List;

/** A copy of {@code deploy/example}, filled in and changed as an operator would. */
final class Site {
    private final Path folder;
    private final ObjectNode kustomization;

    Site(Path emptyFolder, String token) {
        Program.run("cp", "-r", "deploy/.", emptyFolder).orThrow();
        folder = emptyFolder.resolve("example");
        kustomization = (ObjectNode) TextFiles.readYaml(folder.resolve("kustomization.yaml"));
        TextFiles.write(folder.resolve("token"), token + "\n");
    }

    /** Replaces the example's own list. */
    Site withComponents(List<String> names) {
        ArrayNode components = kustomization.putArray("components");
        names.forEach(name -> components.add("../k8s/components/" + name));
        return this;
    }

    Site inNamespace(String name) {
        kustomization.put("namespace", name);
        return this;
    }

    /** Merges some YAML into the target's container. */
    Site withTarget(String fields) {
        kustomization.withArray("patches").addObject().put("patch", """
                apiVersion: apps/v1
                kind: DaemonSet
                metadata: {name: nvmeof-target, namespace: nvmeof-target}
                spec: {template: {spec: {containers: [{name: target, %s}]}}}
                """.formatted(fields));
        return this;
    }

    /** Replaces one of the ConfigMap's files. */
    Site withFile(String name, String text) {
        TextFiles.write(folder.resolve(name), text);
        return this;
    }

    Path save() {
        TextFiles.write(folder.resolve("kustomization.yaml"), kustomization.toString());
        return folder;
    }

    Manifests render() {
        return Manifests.of(save());
    }
}
