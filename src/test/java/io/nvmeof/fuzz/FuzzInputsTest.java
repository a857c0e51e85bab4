package io.nvmeof.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Replays what scripts/fuzz starts from and what it has found. A fuzz target is any test class named {@code *Fuzzer} with
 * a {@code public static void fuzzerTestOneInput(byte[])}, and its inputs are the files in {@code src/test/fuzz/NAME}.
 */
class FuzzInputsTest {
    private static final Path SOURCES = Path.of("src/test/java");
    private static final Path INPUTS = Path.of("src/test/fuzz");

    static List<String> targets() throws IOException {
        try (Stream<Path> files = Files.walk(SOURCES)) {
            return files.map(file -> SOURCES.relativize(file).toString())
                    .filter(name -> name.endsWith("Fuzzer.java"))
                    .map(name -> name.replace(".java", "").replace('/', '.'))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("targets")
    void everyKeptInputPasses(String className) throws IOException, ReflectiveOperationException {
        Class<?> target = Class.forName(className);
        Method entry = target.getMethod("fuzzerTestOneInput", byte[].class);
        try (Stream<Path> files = Files.list(INPUTS.resolve(target.getSimpleName()))) {
            assertThat(files)
                    .isNotEmpty()
                    .allSatisfy(file -> assertThatNoException()
                            .isThrownBy(() -> entry.invoke(null, (Object) Files.readAllBytes(file))));
        }
    }
}
