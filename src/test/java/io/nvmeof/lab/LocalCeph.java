package io.nvmeof.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The cluster that {@code lab/ceph} runs, outside the guest. It ends with this process at the latest. */
public final class LocalCeph implements AutoCloseable {
    private final Path folder;
    private final int monitorPort;
    private final Process script;
    private final String key;

    public LocalCeph(Path folder) throws IOException {
        this(folder, FreePorts.find(2));
    }

    /** @param ports the monitor's and the OSD's */
    public LocalCeph(Path folder, List<Integer> ports) throws IOException {
        this.folder = Files.createDirectories(folder);
        monitorPort = ports.getFirst();
        script = new ProcessBuilder(
                        "lab/ceph",
                        folder.toString(),
                        ports.get(0).toString(),
                        ports.get(1).toString())
                .redirectError(folder.resolve("errors").toFile())
                .start();
        key = script.inputReader().readLine();
        if (key == null) {
            throw new AssertionError("Ceph did not start: " + LocalFiles.read(folder.resolve("errors")));
        }
    }

    public String monitor() {
        return "v2:127.0.0.1:" + monitorPort;
    }

    public String key() {
        return key;
    }

    /** The body of a PUT of a pool. */
    public Map<String, Object> pool() {
        return Map.of("ceph", Map.of("monitors", List.of(monitor()), "pool", "rbd", "user", "nvmeof", "key", key));
    }

    public String configFile() {
        return folder.resolve("ceph.conf").toString();
    }

    /** Runs {@code ceph} or {@code rbd} as the administrator, and returns what it prints. */
    public String run(String tool, String... arguments) {
        return Program.run(tool, "-c", configFile(), List.of(arguments))
                .orThrow()
                .out();
    }

    /** Its images and their snapshots, as {@code image} and {@code image@snapshot}. */
    public List<String> images() {
        return Json.parse(run("rbd", "ls", "--long", "--format=json"))
                .valueStream()
                .map(image -> image.get("image").asText()
                        + (image.has("snapshot") ? "@" + image.get("snapshot").asText() : ""))
                .toList();
    }

    @Override
    public void close() throws IOException {
        script.getOutputStream().close();
        script.onExit().join();
    }
}
