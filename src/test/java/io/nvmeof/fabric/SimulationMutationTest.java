package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Shows that the simulation can fail. Each case undoes one piece of the healing in a copy of the source, compiles it,
 * and expects the simulation to name the damage.
 */
class SimulationMutationTest {
    private static final int SCHEDULES = 2_000;
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    /** @param original matched whatever its white space */
    record Mutant(String undoes, String type, String original, String replacement, String violation) {
        @Override
        public String toString() {
            return undoes;
        }
    }

    static List<Mutant> mutants() {
        return List.of(
                new Mutant(
                        "a wildcard has a child on each device",
                        "Binding",
                        "device == null ? tracker.present() :",
                        "device == null ? tracker.present().stream().limit(1).toList() :",
                        "children differ"),
                new Mutant(
                        "the scan that needs no uevent",
                        "DeviceTracker",
                        "if (nanosUntilDue() == 0) {",
                        "if (nanosUntilDue() == 0 && !scanWanted) { scannedAtNanos = clock.nanos(); }"
                                + " else if (nanosUntilDue() == 0) {",
                        "is kept|devices that work|wrong state|is deaf"),
                new Mutant(
                        "a removed device is closed",
                        "DeviceTracker",
                        "source.release(device.context());",
                        "",
                        "kept open|left open"),
                new Mutant(
                        "a removal that is reported twice is handled once",
                        "DeviceTracker",
                        "if (device.isPresent()) { dismiss(device, announceRemoval",
                        "if (true) { dismiss(device, announceRemoval",
                        "stopped twice|has resources on it"),
                new Mutant(
                        "ADDR_CHANGE ends connections",
                        "Connections",
                        "case ADDR_CHANGE -> connection.close(",
                        "case ADDR_CHANGE -> String.valueOf(",
                        "a dead connection is kept"),
                new Mutant(
                        "ADDR_CHANGE makes the listener again",
                        "Binding",
                        "event.type() == CmEventType.ADDR_CHANGE",
                        "false",
                        "is deaf"),
                new Mutant(
                        "a listener follows its address",
                        "Listeners",
                        "bindings().forEach(Binding::followAddress);",
                        "",
                        "is deaf|wrong state|children differ"),
                new Mutant(
                        "a request that no one answered is rejected",
                        "PendingRequest",
                        "if (!answered) { reject(",
                        "if (false) { reject(",
                        "a request gets no answer"),
                new Mutant(
                        "a failed accept frees its queue pair",
                        "Admission",
                        "if (connection != null) {",
                        "if (false) {",
                        "an id is leaked|accepted|connection"),
                new Mutant(
                        "a request that waited for a slow target is accepted",
                        "Admission",
                        "String problem = attachments.problem(origin.device());",
                        "String problem = tracker.nanosUntilDue() == 0 ? \"late\" : attachments.problem(origin.device());",
                        "a good request is rejected|wrong status"),
                new Mutant(
                        "a probe is answered",
                        "Admission",
                        "device.isPresent() && device.hasDatagramService()",
                        "false",
                        "a good request is rejected"),
                new Mutant(
                        "a time-out is told from a consumer reject",
                        "Departure",
                        "case IB_CM_REJ_TIMEOUT -> TIMEOUT;",
                        "case IB_CM_REJ_TIMEOUT -> CONSUMER_REJECT;",
                        "counted wrongly"),
                new Mutant(
                        "a host that left is no fault of ours",
                        "Admission",
                        "? !hostWasThere :",
                        "? false :",
                        "counted wrongly"),
                new Mutant(
                        "a reject says why",
                        "Admission",
                        "pending.reject(status);",
                        "pending.reject(RdmaRejectStatus.NO_RESOURCES);",
                        "the wrong status"));
    }

    @ParameterizedTest
    @MethodSource("mutants")
    void theSimulationFailsWithout(Mutant mutant, @TempDir Path classes) throws Exception {
        compile(mutant, classes);
        List<URL> path = new ArrayList<>(List.of(classes.toUri().toURL()));
        for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            var runAll = loader.loadClass(Schedule.class.getName()).getDeclaredMethod("runAll", long.class, int.class);
            runAll.setAccessible(true);
            assertThatThrownBy(() -> runAll.invoke(null, 0L, SCHEDULES))
                    .cause()
                    .hasMessageFindingMatch(mutant.violation())
                    .hasMessageContaining("-Dfabric.seed=");
        }
    }

    private static void compile(Mutant mutant, Path classes) throws IOException {
        String name = mutant.type() + ".java";
        String source = Files.readString(Path.of("src/main/java/io/nvmeof/fabric", name));
        Pattern original = Pattern.compile(
                Stream.of(mutant.original().split(" ")).map(Pattern::quote).collect(Collectors.joining("\\s+")));
        assertThat(original.matcher(source).results()).as("the code to undo").hasSize(1);
        Path file = Files.writeString(
                classes.resolve(name), original.matcher(source).replaceFirst(mutant.replacement()));
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", CLASS_PATH, "-d", classes.toString(), file.toString());
        assertThat(status).as("the compiler's status").isZero();
    }
}
