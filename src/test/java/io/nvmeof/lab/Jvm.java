package io.nvmeof.lab;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** How a JVM in the guest is tuned. It is always the JDK that runs the harness. */
public enum Jvm {
    /** For tests: an emulated processor makes every cycle of start-up and of compiling dear. */
    QUICK_START("-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms256m -XX:-UsePerfData -XX:+UnlockDiagnosticVMOptions"
            + " -XX:-BytecodeVerificationRemote -XX:ArchiveRelocationMode=0"),
    /** For benchmarks: the launcher's options. */
    LAUNCHER("@src/main/dist/conf/jvm.options"),
    /** No option at all. */
    DEFAULTS("");

    private final String options;

    Jvm(String options) {
        this.options = options;
    }

    public static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    List<String> command() {
        return Stream.concat(
                        Stream.of(tool("java")),
                        Arrays.stream(options.split(" ")).filter(word -> !word.isEmpty()))
                .toList();
    }
}
