package io.nvmeof.lab;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The native executable, which the tests run in place of the jar if {@code -Dnvmeof.executable} gives its path. */
public final class Executable {
    private Executable() {}

    /** What the kernel calls the service. */
    public static String processName() {
        return command().isPresent() ? "nvmeof-target" : "java";
    }

    public static Optional<List<String>> command() {
        return Optional.ofNullable(System.getProperty("nvmeof.executable"))
                .map(path -> List.of(Path.of(path).toAbsolutePath().toString()));
    }
}
