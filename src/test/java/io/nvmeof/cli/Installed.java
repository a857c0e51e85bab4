package io.nvmeof.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.deploy.Release;
import io.nvmeof.lab.Executable;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The command line of the unpacked package, in a folder of its own, led to one target. */
public final class Installed {
    private final Path folder;
    private final Map<String, String> environment;

    public Installed(Path folder, URI target, String token) {
        this.folder = folder;
        Program.run("tar", "-xzf", Release.TARBALL, "-C", folder, "--strip-components=1")
                .orThrow();
        environment = Map.of(
                "JAVA_HOME",
                System.getProperty("java.home"),
                "XDG_CONFIG_HOME",
                folder.toString(),
                "NVMEOF_API_URL",
                target.toString(),
                "NVMEOF_API_TOKEN",
                token);
    }

    /** @param line words with single spaces between them */
    public Program start(String line, Map<String, String> more) {
        Map<String, String> all = new HashMap<>(environment);
        all.putAll(more);
        List<String> launcher = Executable.command()
                .map(executable -> List.of(executable.getFirst(), "cli"))
                .orElse(List.of(folder.resolve("bin/nvmeof").toString()));
        return new Program(folder, all, launcher, List.of(line.split(" ", -1)));
    }

    public Result attempt(String line) {
        return start(line, Map.of()).await();
    }

    Result run(String line) {
        return attempt(line).orThrow();
    }

    JsonNode json(String line) {
        return run(line + " --json").json();
    }

    void name(String name, URI target, String token) {
        run("target add " + name + " " + target + " --token-file "
                + TextFiles.write(folder.resolve(name + ".token"), token));
    }
}
