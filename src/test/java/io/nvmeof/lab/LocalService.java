package io.nvmeof.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The packaged service outside the guest, on free loopback ports. It has no RDMA device, so only TCP listeners serve. */
public final class LocalService implements AutoCloseable {
    public static final String TOKEN = "token-${for}-tests";

    private final Path folder;
    private final Jvm jvm;
    private final Map<String, String> environment = new HashMap<>();
    private List<String> wrapper = List.of();
    private Path launcher;
    private Process process;
    private Http api;
    private Http management;

    /** Keeps its state and its log in {@code folder}. */
    public LocalService(Path folder, Jvm jvm) {
        this.folder = folder;
        this.jvm = jvm;
        with("NVMEOF_STATE_DIR", stateFolder().toString()).with("NVMEOF_API_TOKEN", TOKEN);
    }

    public LocalService(Path folder) {
        this(folder, Jvm.QUICK_START);
    }

    /** Sets an environment variable for the next start. */
    public LocalService with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** Sets the limit on file descriptors for the next start. */
    public LocalService withDescriptors(int limit) {
        return under("prlimit", "--nofile=" + limit);
    }

    /** Starts it from now on through a command that ends by executing its arguments. */
    public LocalService under(String... command) {
        wrapper = List.of(command);
        return this;
    }

    /** Starts it from now on with the launcher of an unpacked package. */
    public LocalService through(Path packageLauncher) {
        launcher = packageLauncher;
        return with("JAVA_HOME", System.getProperty("java.home"));
    }

    public Path stateFolder() {
        return folder.resolve("state");
    }

    /** The default storage root. */
    public Path volumes() {
        return stateFolder().resolve("volumes");
    }

    public LocalService start() {
        launch();
        Wait.until("the service has started")
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptionsInstanceOf(UncheckedIOException.class)
                .until(() ->
                        !process.isAlive() || management("/q/health/started").status() == 200);
        if (!process.isAlive()) {
            throw new AssertionError("The service ended while starting: " + log());
        }
        return this;
    }

    /** Starts a service that must refuse to run, and returns what it said. */
    public String failToStart() {
        launch();
        if (awaitEnd() == 0) {
            throw new AssertionError("The service ended with status 0: " + log());
        }
        return log();
    }

    /** Does not wait for it. */
    public void launch() {
        try {
            List<Integer> ports = FreePorts.find(2);
            api = new Http(URI.create("http://127.0.0.1:"
                    + environment.getOrDefault("QUARKUS_HTTP_PORT", ports.get(0).toString())));
            management = new Http(URI.create("http://127.0.0.1:" + ports.get(1)));
            List<String> command = new ArrayList<>(wrapper);
            command.addAll(Executable.command().orElseGet(this::javaCommand));
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(
                            Files.createDirectories(folder).resolve("log").toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("NVMEOF_") || name.startsWith("QUARKUS_"));
            builder.environment().put("QUARKUS_HTTP_PORT", ports.get(0).toString());
            builder.environment().put("QUARKUS_MANAGEMENT_PORT", ports.get(1).toString());
            builder.environment().putAll(environment);
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<String> javaCommand() {
        if (launcher != null) {
            return List.of(launcher.toString());
        }
        List<String> command = new ArrayList<>(jvm.command());
        command.addAll(List.of("-jar", Launch.JAR.toString()));
        return command;
    }

    public Api api() {
        return api(TOKEN);
    }

    public Api api(String token) {
        return new Api(api, token);
    }

    /** Puts a TCP listener on a free port of loopback. */
    public InetSocketAddress listen(String name) {
        try {
            var address = new InetSocketAddress(
                    InetAddress.ofLiteral("127.0.0.1"), FreePorts.find(1).getFirst());
            api().listenOnTcp(name, "127.0.0.1", address.getPort());
            return address;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public URI address() {
        return api.base();
    }

    public URI managementAddress() {
        return management.base();
    }

    public Reply management(String path) {
        return management.get(path);
    }

    public Metrics metrics() {
        return new Metrics(management("/q/metrics").orThrow().body());
    }

    public long pid() {
        return process.pid();
    }

    public String log() {
        try {
            return Files.readString(folder.resolve("log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGTERM and waits for the end. */
    public void stop() {
        process.destroy();
        awaitEnd();
    }

    /** Sends {@code STOP}, {@code CONT}, ... */
    public void signal(String name) {
        Program.run("kill", "-s", name, pid()).orThrow();
    }

    /** Sends SIGKILL and waits for the end. */
    public void kill() {
        process.destroyForcibly();
        awaitEnd();
    }

    private int awaitEnd() {
        return process.onExit()
                .orTimeout(Wait.DEADLINE.toSeconds(), TimeUnit.SECONDS)
                .join()
                .exitValue();
    }

    @Override
    public void close() {
        if (process != null) {
            kill();
        }
    }
}
