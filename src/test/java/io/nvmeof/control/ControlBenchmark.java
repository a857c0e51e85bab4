package io.nvmeof.control;

import io.nvmeof.config.Folders;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Times the packaged service on 1,000 subsystems with 10,000 namespaces: applying them, one further change, a scrape,
 * and a start after {@code kill -9}. Arguments: the backend types to try (default: null and file).
 */
public final class ControlBenchmark {
    private static final int FURTHER_PUTS = 101;

    private ControlBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println(
                "| Backend | Apply | One more PUT: median, 90th percentile | Scrape | Start, empty | Start, full |");
        System.out.println("|---|---|---|---|---|---|");
        for (String type : arguments.length == 0 ? List.of("null", "file") : List.of(arguments)) {
            Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-control");
            try (LocalService service = new LocalService(folder, Jvm.LAUNCHER)) {
                measure(service, type);
            } finally {
                Folders.delete(folder);
            }
        }
    }

    private static void measure(LocalService service, String type) {
        service.start().kill();
        double emptyStart = seconds(service::start);
        Crowd crowd = new Crowd(service, type, 10_000);
        String config = crowd.document();
        double apply =
                seconds(() -> service.api().send("PUT", "/config", config).orThrow());
        double[] puts = IntStream.range(0, FURTHER_PUTS)
                .mapToDouble(i -> seconds(() -> crowd.putOneMore(i)))
                .sorted()
                .toArray();
        double scrape = seconds(service::metrics);
        service.kill();
        double fullStart = seconds(service::start);
        double available = service.metrics().sum("nvmeof_namespaces", "state=\"available\"");
        if (available != crowd.namespaces() + FURTHER_PUTS) {
            throw new AssertionError("Only " + available + " namespaces were restored: " + service.log());
        }
        System.out.printf(
                "| `%s` | %.1f s | %.0f ms, %.0f ms | %.2f s | %.1f s | %.1f s |%n",
                type,
                apply,
                puts[FURTHER_PUTS / 2] * 1000,
                puts[FURTHER_PUTS * 9 / 10] * 1000,
                scrape,
                emptyStart,
                fullStart);
    }

    private static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }
}
