package io.nvmeof.control;

import io.nvmeof.config.Folders;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.ThreadTimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The processor time of a {@code PUT} that adds a namespace, at 1,000 and at 10,000. Two services take turns, and each
 * deletes what it has added before its next turn. All threads count but the JIT compilers, whose work ends and would
 * hide the difference. Arguments: the backend types to try (default: null and file).
 */
public final class GrowthBenchmark {
    private static final int PUTS = 100;
    private static final int WARM_UP_ROUNDS = 15;
    private static final int ROUNDS = 15;

    private GrowthBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println("| Backend | At 1,000 | At 10,000 | Ratio | Middle half of the rounds |");
        System.out.println("|---|--:|--:|--:|--:|");
        for (String type : arguments.length == 0 ? List.of("null", "file") : List.of(arguments)) {
            Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-growth");
            try (LocalService small = new LocalService(folder.resolve("small"), Jvm.LAUNCHER).start();
                    LocalService large = new LocalService(folder.resolve("large"), Jvm.LAUNCHER).start()) {
                compare(new Crowd(small, type, 1000), new Crowd(large, type, 10_000));
            } finally {
                Folders.delete(folder);
            }
        }
    }

    private static void compare(Crowd small, Crowd large) {
        small.apply();
        large.apply();
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            millisPerPut(small, round);
            millisPerPut(large, round);
        }
        double few = 0;
        double many = 0;
        double[] ratios = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            double a = millisPerPut(small, round);
            double b = millisPerPut(large, round);
            few += a / ROUNDS;
            many += b / ROUNDS;
            ratios[round] = b / a;
        }
        Arrays.sort(ratios);
        System.out.printf(
                "| `%s` | %.2f ms | %.2f ms | **%.2f** | %.2f to %.2f |%n",
                small.type(), few, many, many / few, ratios[ROUNDS / 4], ratios[ROUNDS * 3 / 4]);
    }

    private static double millisPerPut(Crowd crowd, int round) {
        int[] subsystems = IntStream.range(0, PUTS)
                .map(i -> (i * crowd.subsystems() / PUTS + round) % crowd.subsystems())
                .toArray();
        ThreadTimes before = ThreadTimes.of(crowd.service().pid());
        IntStream.of(subsystems).forEach(crowd::putOneMore);
        long nanos = ThreadTimes.of(crowd.service().pid()).since(before).stream()
                .filter(use -> !use.isCompiler())
                .mapToLong(ThreadTimes.Use::nanos)
                .sum();
        IntStream.of(subsystems).forEach(crowd::purgeOneMore);
        return nanos / 1e6 / PUTS;
    }
}
