package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaStaticInitializer;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.lang.foreign.Linker;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the native image's metadata against the code, since no compiler here would. */
class NativeMetadataTest {
    static final String FOLDER = "META-INF/native-image/io.nvmeof/nvmeof-target/";

    private static final Path METADATA = Path.of("src/main/resources", FOLDER, "reachability-metadata.json");
    private static final Path PROPERTIES = Path.of("src/main/resources", FOLDER, "native-image.properties");
    private static final String RUN_TIME = "--initialize-at-run-time=";
    private static final String REMEDY = "run scripts/generate-native-metadata";

    private static final String CALLBACK = "io.nvmeof.bindings.rbd_diff_iterate2$cb";
    private static final String UPCALL =
            "{\"returnType\":\"jint\",\"parameterTypes\":[\"jlong\",\"jlong\",\"jint\",\"void*\"]}";
    private static final String CALLBACK_METHOD =
            "{\"type\":\"" + CALLBACK + "$Function\",\"allDeclaredMethods\":true}";
    private static final List<String> OPTIONS = List.of(
            // The builder's own choice needs AVX2.
            "-march=x86-64-v2",
            // The executable keeps the encoding of file names that its builder ran with.
            "-ELC_ALL=C.UTF-8",
            // For the command line.
            "--enable-url-protocols=http,https",
            "-H:+UnlockExperimentalVMOptions",
            "-H:+SharedArenaSupport",
            // What jvm.options gives the JVM.
            "-R:MaximumHeapSizePercent=25",
            "-R:+ExitOnOutOfMemoryError",
            "-H:-UnlockExperimentalVMOptions");

    private static JavaClasses product;
    private static List<JsonNode> downcalls;
    private static List<String> runTime;

    @BeforeAll
    static void readTheCode() throws ClassNotFoundException {
        product = new ClassFileImporter().importPath("target/classes");
        // ArchitectureTest allows a downcall nowhere else.
        List<String> linking = product.stream()
                .filter(Initialisers::isInRunTimePackage)
                .map(JavaClass::getName)
                .toList();
        downcalls = Downcalls.linkedBy(linking).stream()
                .map(downcall -> Json.parse(Json.write(downcall)))
                .toList();
        runTime = Stream.concat(Initialisers.RUN_TIME_PACKAGES.stream(), Initialisers.neededAtRunTime(product).stream())
                .toList();
        if (Boolean.getBoolean("nvmeof.regenerate")) {
            regenerate();
        }
    }

    @Test
    void everyDowncallIsRegistered() {
        JsonNode registered = Json.parse(TextFiles.read(METADATA)).at("/foreign/downcalls");

        // The call through a function pointer, which has no symbol, and syscall with errno.
        assertThat(downcalls)
                .contains(Json.parse(
                        "{\"returnType\": \"jint\", \"parameterTypes\": [\"jlong\", \"jlong\", \"jlong\", \"jlong\"]}"))
                .anyMatch(downcall -> downcall.path("options").size() == 2);
        assertThat(registered).as(REMEDY).containsAll(downcalls);
    }

    /** A downcall that was linked later would escape the test above. */
    @Test
    void downcallsAreLinkedOnlyWhileAClassIsInitialisedAndTheOneUpcallIsRegistered() {
        List<JavaAccess<?>> uses = product.stream()
                .flatMap(type -> type.getAccessesFromSelf().stream())
                .filter(access -> access.getTargetOwner().isEquivalentTo(Linker.class))
                .toList();

        assertThat(uses)
                .filteredOn(access -> access.getName().equals("upcallStub"))
                .extracting(access -> access.getOriginOwner().getName())
                .containsExactly(CALLBACK);
        assertThat(TextFiles.read(METADATA)).as(REMEDY).contains(UPCALL, CALLBACK_METHOD);
        assertThat(uses)
                .filteredOn(access -> access.getName().equals("downcallHandle"))
                .isNotEmpty()
                .allMatch(access -> onlyInitialisersReach(access.getOrigin()));
    }

    @Test
    void everyClassThatHoldsSomethingOfTheProcessIsInitialisedAtRunTime() throws IOException {
        List<String> listed = arguments().stream()
                .filter(argument -> argument.startsWith(RUN_TIME))
                .flatMap(argument ->
                        Stream.of(argument.substring(RUN_TIME.length()).split(",")))
                .toList();

        assertThat(listed).as(REMEDY).containsAll(runTime);
    }

    @Test
    void theBuilderGetsItsOptionsFromTheJarWhoeverRunsIt() throws IOException {
        assertThat(arguments()).as(REMEDY).containsSequence(OPTIONS);
    }

    private static List<String> arguments() throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(TextFiles.read(PROPERTIES)));
        return List.of(properties.getProperty("Args").split(" "));
    }

    private static boolean onlyInitialisersReach(JavaCodeUnit code) {
        return code instanceof JavaStaticInitializer
                || code.getAccessesToSelf().stream().allMatch(access -> onlyInitialisersReach(access.getOrigin()));
    }

    private static void regenerate() {
        String entries = downcalls.stream().map(entry -> "      " + entry).collect(Collectors.joining(",\n"));
        TextFiles.write(METADATA, """
                {
                  "reflection": [%s],
                  "foreign": {
                    "upcalls": [%s],
                    "downcalls": [
                %s
                    ]
                  }
                }
                """.formatted(CALLBACK_METHOD, UPCALL, entries));
        TextFiles.write(PROPERTIES, """
                # Written by scripts/generate-native-metadata.
                Args = \\
                  %s \\
                  %s\\
                    %s
                """.formatted(
                        String.join(" \\\n  ", OPTIONS), RUN_TIME, String.join(",\\\n    ", runTime)));
    }
}
