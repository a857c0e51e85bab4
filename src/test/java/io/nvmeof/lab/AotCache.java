package io.nvmeof.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The packaged service with its classes loaded and linked ahead of time, which more than halves its start in an
 * emulated guest. The service's own rehearsal records the cache outside the guest, with the options that tests use.
 */
final class AotCache {
    private static final Path FOLDER = Path.of("target/lab/aot").toAbsolutePath();
    private static final Path CACHE = FOLDER.resolve("service.aot");

    /** Machine code made for this processor would be illegal on the guest's. */
    private static final List<String> NO_MACHINE_CODE = List.of("-XX:-AOTAdapterCaching", "-XX:-AOTStubCaching");

    private AotCache() {}

    /** The end of a {@code java} command that runs the service. */
    static synchronized List<String> arguments() {
        if (CACHE.toFile().lastModified() < Launch.JAR.toFile().lastModified()) {
            try {
                Files.deleteIfExists(CACHE);
                record();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return argumentsWith("-XX:AOTCache=" + CACHE);
    }

    private static List<String> argumentsWith(String cacheOption) {
        return Stream.concat(NO_MACHINE_CODE.stream(), Stream.of(cacheOption, "-jar", Launch.JAR.toString()))
                .toList();
    }

    /** A service that cannot start is reported by the start in the guest, with its log. */
    private static void record() throws IOException {
        List<String> command = new ArrayList<>(Jvm.QUICK_START.command());
        command.add("-Dnvmeof.rehearsal=true");
        command.addAll(argumentsWith("-XX:AOTCacheOutput=" + CACHE));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(Files.createTempDirectory(Files.createDirectories(FOLDER), "rehearsal")
                        .toFile())
                .redirectErrorStream(true)
                .redirectOutput(FOLDER.resolve("service.log").toFile());
        builder.environment().keySet().retainAll(Set.of("LANG", "LC_ALL"));
        Process rehearsal = builder.start();
        try {
            Wait.until("the cache is written", () -> !rehearsal.isAlive());
        } finally {
            rehearsal.destroyForcibly();
        }
    }
}
