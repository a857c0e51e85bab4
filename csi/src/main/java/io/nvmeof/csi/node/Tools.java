package io.nvmeof.csi.node;

import static io.grpc.Status.Code.INTERNAL;
import static io.nvmeof.csi.api.Calls.refuse;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.csi.api.Calls;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs the node's programs, without a shell. */
final class Tools {
    record Outcome(int status, String text) {}

    private Tools() {}

    /** Returns what it has printed, or refuses if it has failed. */
    static String run(Object... command) throws IOException {
        return require(attempt(command), 0, command[0]);
    }

    static String require(Outcome outcome, int worstStatus, Object program) {
        if (outcome.status > worstStatus) {
            throw refuse(INTERNAL, program + " ended with status " + outcome.status + ": " + Calls.plain(outcome.text));
        }
        return outcome.text;
    }

    /** It has no time limit: I/O waits while a target is away, and a check or a format that is cut short does harm. */
    static Outcome attempt(Object... command) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Stream.of(command).map(String::valueOf).toList())
                .redirectErrorStream(true)
                .redirectInput(Path.of("/dev/null").toFile());
        builder.environment().put("LC_ALL", "C");
        Process process = builder.start();
        try (InputStream output = process.getInputStream()) {
            String text = new String(output.readAllBytes(), UTF_8).strip();
            return new Outcome(process.onExit().join().exitValue(), text);
        }
    }
}
