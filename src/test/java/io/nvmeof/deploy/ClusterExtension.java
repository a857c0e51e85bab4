package io.nvmeof.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives every test of a run the same {@link Cluster}: a real API server, with no controller and no node. */
final class ClusterExtension implements ParameterResolver {
    /** JUnit closes it at the end of the run. Should the JVM die first, the pipe closes all the same. */
    private record ControlPlane(Process process, Cluster cluster) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            process.getOutputStream().close();
            process.onExit().join();
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Cluster.class;
    }

    @Override
    public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(ControlPlane.class, _ -> start(), ControlPlane.class)
                .cluster();
    }

    private static ControlPlane start() {
        try {
            Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "cluster-");
            Cluster cluster = new Cluster(folder.resolve("control-plane"));
            Path errors = folder.resolve("errors.log");
            String port = FreePorts.find(1).getFirst().toString();
            Process process = new ProcessBuilder(
                            "lab/cluster/control-plane", cluster.folder().toString(), port, "--no-controllers")
                    .redirectError(errors.toFile())
                    .start();
            try (BufferedReader output = process.inputReader()) {
                if (!"ready".equals(output.readLine())) {
                    throw new AssertionError("The control plane did not start:\n" + TextFiles.read(errors));
                }
            }
            addCustomResources(cluster);
            return new ControlPlane(process, cluster);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void addCustomResources(Cluster cluster) {
        List<JsonNode> definitions =
                TextFiles.parseYaml(TextFiles.read(Path.of("src/test/resources/deploy/custom-resources.yaml"))).stream()
                        .map(ClusterExtension::definitionOf)
                        .toList();
        cluster.create(Map.of("apiVersion", "v1", "kind", "List", "items", definitions))
                .orThrow();
        Wait.until("the custom resources are served", () -> {
            String served = cluster.kubectl("api-resources", "--output=name").out();
            return definitions.stream()
                    .allMatch(definition ->
                            served.contains(definition.at("/metadata/name").asText()));
        });
    }

    private static JsonNode definitionOf(JsonNode shape) {
        String plural = shape.path("plural").asText();
        return Json.parse("""
                {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                 "metadata": {"name": "%1$s.%2$s"},
                 "spec": {"group": "%2$s", "scope": "Namespaced", "names": {"plural": "%1$s", "kind": %3$s},
                  "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema":
                   {"type": "object", "required": ["spec"], "properties": {"spec": %4$s}}}}]}}
                """.formatted(plural, shape.path("group").asText(), shape.path("kind"), shape.path("spec")));
    }
}
