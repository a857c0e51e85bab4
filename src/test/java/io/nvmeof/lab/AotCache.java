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
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/**
 * The packaged service with its classes loaded and linked ahead of time, which more than halves its start in an
 * emulated guest. The cache is recorded outside the guest, where that is quick.
 */
final class AotCache {
    private static final Path FOLDER = Path.of("target/lab/aot").toAbsolutePath();
    private static final Path CACHE = FOLDER.resolve("service.aot");
    private static final Path FLAT_JAR = FOLDER.resolve("service.jar");

    /** Machine code made for this processor would be illegal on the guest's. */
    private static final List<String> NO_MACHINE_CODE = List.of("-XX:-AOTAdapterCaching", "-XX:-AOTStubCaching");

    /** In the order in which Quarkus looks for a class. */
    private static final List<String> JAR_FOLDERS = List.of("quarkus", "app", "lib/boot", "lib/main");

    private AotCache() {}

    /** The end of a {@code java} command that runs the service. */
    static synchronized List<String> arguments() {
        if (CACHE.toFile().lastModified() < Launch.JAR.toFile().lastModified()) {
            try {
                Files.createDirectories(FOLDER);
                Files.deleteIfExists(CACHE);
                writeFlatJar();
                record();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return argumentsWith("-XX:AOTCache=" + CACHE);
    }

    private static List<String> argumentsWith(String cacheOption) {
        return Stream.concat(NO_MACHINE_CODE.stream(), Stream.of(cacheOption, "-jar", FLAT_JAR.toString()))
                .toList();
    }

    /** The JVM links ahead only what its own class loaders load, so this jar names all those that Quarkus's would. */
    private static void writeFlatJar() throws IOException {
        List<String> classPath = new ArrayList<>();
        for (String folder : JAR_FOLDERS) {
            try (Stream<Path> files = Files.list(Launch.JAR.resolveSibling(folder))) {
                files.map(file -> FOLDER.relativize(file).toString())
                        .filter(name -> name.endsWith(".jar"))
                        .sorted()
                        .forEach(classPath::add);
            }
        }
        try (var packaged = new JarFile(Launch.JAR.toFile())) {
            Manifest manifest = packaged.getManifest();
            manifest.getMainAttributes().put(Attributes.Name.CLASS_PATH, String.join(" ", classPath));
            manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, "io.quarkus.runner.GeneratedMain");
            new JarOutputStream(Files.newOutputStream(FLAT_JAR), manifest).close();
        }
    }

    private static void record() throws IOException {
        List<Integer> ports = FreePorts.find(2);
        String token = UUID.randomUUID().toString();
        List<String> command = new ArrayList<>(Jvm.QUICK_START.command());
        command.addAll(argumentsWith("-XX:AOTCacheOutput=" + CACHE));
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
            Wait.until("the cache is written", () -> !service.isAlive());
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
