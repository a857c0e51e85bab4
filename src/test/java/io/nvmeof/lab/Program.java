package io.nvmeof.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A process outside the guest. It inherits no setting of the target's, nor the way to anybody's cluster. */
public final class Program implements AutoCloseable {
    private static final Duration INSTALL_DEADLINE = Duration.ofMinutes(15);
    private static final Map<String, String> TOOLS = new ConcurrentHashMap<>();

    private final List<String> command;
    private final Path out;
    private final Path err;
    private final Process process;

    /** An argument that is a collection gives one word for each element. */
    public Program(Path workingFolder, Map<String, String> environment, Object... arguments) {
        command = Stream.of(arguments).flatMap(Program::words).toList();
        try {
            Path logs = Files.createDirectories(Path.of("target/deploy-logs"));
            out = Files.createTempFile(logs, Path.of(command.getFirst()).getFileName() + "-", ".out");
            err = Path.of(out + ".err");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(workingFolder.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment()
                    .keySet()
                    .removeIf(name -> name.matches("(NVMEOF_|QUARKUS_|KUBE|HELM_|ETCD_|JAVA_OPTS).*"));
            builder.environment().putAll(environment);
            process = builder.start();
            process.getOutputStream().close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<String> words(Object argument) {
        return argument instanceof Collection<?> many
                ? many.stream().flatMap(Program::words)
                : Stream.of(argument.toString());
    }

    /** Starts it in the project's folder. */
    public static Program start(Map<String, String> environment, Object... arguments) {
        return new Program(Path.of("."), environment, arguments);
    }

    public static Result run(Object... arguments) {
        return start(Map.of(), arguments).await();
    }

    /** The path of one of the programs that {@code lab/tool} installs. */
    public static String tool(String name) {
        return TOOLS.computeIfAbsent(
                name,
                _ -> start(Map.of(), "lab/tool", name)
                        .await(INSTALL_DEADLINE)
                        .orThrow()
                        .out()
                        .strip());
    }

    /** Standard output so far, then standard error. */
    public String text() {
        return TextFiles.read(out) + TextFiles.read(err);
    }

    public void requireRunning() {
        if (!process.isAlive()) {
            throw new AssertionError("It ended early, with " + await());
        }
    }

    public Result await() {
        return await(Wait.DEADLINE);
    }

    public Result await(Duration deadline) {
        int status = process.onExit()
                .completeOnTimeout(process, deadline.toSeconds(), TimeUnit.SECONDS)
                .thenApply(Process::destroyForcibly)
                .thenCompose(Process::onExit)
                .join()
                .exitValue();
        return new Result(String.join(" ", command), status, TextFiles.read(out), TextFiles.read(err));
    }

    /** Sends SIGTERM and waits for the end. */
    public Result stop() {
        process.destroy();
        return await();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
