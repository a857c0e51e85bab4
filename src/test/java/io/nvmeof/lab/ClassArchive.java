package io.nvmeof.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The service's classes in a class-data archive, which nearly halves its start in an emulated guest. It is recorded
 * outside the guest, where that is quick. Unlike an AOT cache, it holds no code for this machine's processor.
 */
final class ClassArchive {
    private static final Path FOLDER = Path.of("target/lab/class-archive").toAbsolutePath();
    private static final Path ARCHIVE = FOLDER.resolve("service.jsa");

    private ClassArchive() {}

    static synchronized Path ofService() {
        if (ARCHIVE.toFile().lastModified() < Launch.JAR.toFile().lastModified()) {
            try {
                record();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return ARCHIVE;
    }

    private static void record() throws IOException {
        Files.createDirectories(FOLDER);
        Files.deleteIfExists(ARCHIVE);
        List<Integer> ports = FreePorts.find(2);
        String token = UUID.randomUUID().toString();
        List<String> command = new ArrayList<>(Jvm.QUICK_START.command());
        command.addAll(List.of("-XX:ArchiveClassesAtExit=" + ARCHIVE, "-jar", Launch.JAR.toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(FOLDER.resolve("service.log").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("NVMEOF_") || name.startsWith("QUARKUS_"));
        builder.environment()
                .putAll(Map.of(
                        "NVMEOF_STATE_DIR",
                        Files.createTempDirectory(FOLDER, "state").toString(),
                        "NVMEOF_API_TOKEN",
                        token,
                        "NVMEOF_REACTORS",
                        "1",
                        "QUARKUS_HTTP_PORT",
                        ports.get(0).toString(),
                        "QUARKUS_MANAGEMENT_HOST",
                        "127.0.0.1",
                        "QUARKUS_MANAGEMENT_PORT",
                        ports.get(1).toString()));
        Process service = builder.start();
        try {
            Http management = local(ports.get(1));
            Wait.until("the service has started outside the guest")
                    .ignoreExceptionsInstanceOf(UncheckedIOException.class)
                    .until(() -> !service.isAlive()
                            || management.get("/q/health/started").status() == 200);
            // A service that cannot start is reported by the start in the guest, with its log.
            if (service.isAlive()) {
                exercise(new Api(local(ports.get(0)), token), management);
            }
            service.destroy();
            Wait.until("the class archive is written", () -> !service.isAlive());
        } finally {
            service.destroyForcibly();
        }
    }

    /** Loads what the first requests need. It makes no listener, which would bind this machine's real adapters. */
    private static void exercise(Api api, Http management) {
        api.send("PUT", "/subsystems/sample", Map.of("allowAnyHost", true));
        api.send("PUT", "/subsystems/sample/namespaces/1", Map.of("backend", Backend.memory("1MiB")));
        api.send("GET", "/config", "");
        api.send("PUT", "/config", Map.of());
        management.get("/q/health/ready");
        management.get("/q/metrics");
    }

    private static Http local(int port) {
        return new Http(URI.create("http://127.0.0.1:" + port));
    }
}
