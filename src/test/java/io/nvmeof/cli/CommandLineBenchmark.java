package io.nvmeof.cli;

import io.nvmeof.config.Folders;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** From the launcher's start to its end, for commands that do no long work, on a target with 20 disks. */
public final class CommandLineBenchmark {
    private static final int RUNS = 11;

    private CommandLineBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-cli");
        try (LocalService service = new LocalService(folder.resolve("target"), Jvm.LAUNCHER).start()) {
            service.listen("main");
            Installed cli = new Installed(folder, service.address(), LocalService.TOKEN);
            IntStream.range(0, 20).forEach(disk -> cli.run("export old" + disk + " --size 1MiB --host h"));
            for (String line :
                    List.of("--help", "ls", "status", "why h", "doctor", "audit", "export new# --size 1MiB --host h")) {
                long[] millis = IntStream.range(0, RUNS)
                        .mapToLong(run -> {
                            long start = System.nanoTime();
                            cli.run(line.replace("#", Integer.toString(run)));
                            return (System.nanoTime() - start) / 1_000_000;
                        })
                        .sorted()
                        .toArray();
                System.out.printf("%-36s median %d ms, slowest %d ms%n", line, millis[RUNS / 2], millis[RUNS - 1]);
            }
        } finally {
            Folders.delete(folder);
        }
    }
}
