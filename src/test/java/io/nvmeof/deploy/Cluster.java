package io.nvmeof.deploy;

import io.nvmeof.lab.Json;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An administrator's tools for a control plane that {@code lab/cluster/control-plane} runs in a folder. */
public record Cluster(Path folder) {
    public Result kubectl(Object... arguments) {
        return start(Program.tool("kubectl"), List.of(arguments)).await();
    }

    public Result helm(Object... arguments) {
        return start(Program.tool("helm"), List.of(arguments)).await();
    }

    /** Starts a program that finds this cluster, {@code kubectl} and {@code helm} as it would in an operator's shell. */
    Program start(Object... arguments) {
        String path = String.join(
                ":",
                Path.of(Program.tool("kubectl")).getParent().toString(),
                Path.of(Program.tool("helm")).getParent().toString(),
                System.getenv("PATH"));
        return Program.start(
                Map.of(
                        "PATH", path,
                        "KUBECONFIG", folder.resolve("kubeconfig").toString(),
                        "KUBECACHEDIR", folder.resolve("cache").toString()),
                arguments);
    }

    /** An unknown field, a field given twice, or a warning is a failure. */
    public Result apply(Object... arguments) {
        return kubectl("apply", "--validate=strict", "--warnings-as-errors", List.of(arguments));
    }

    public Result create(Object object, String... options) {
        Path file = TextFiles.write(folder.resolve("object.json"), Json.write(object));
        return kubectl("create", "--validate=strict", "--output=json", "--filename=" + file, List.of(options));
    }

    URI server() {
        return URI.create(TextFiles.readYaml(folder.resolve("kubeconfig"))
                .at("/clusters/0/cluster/server")
                .asText());
    }

    Path certificate() {
        return folder.resolve("lab.crt");
    }
}
