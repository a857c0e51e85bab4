package io.nvmeof.control;

import io.nvmeof.config.Folders;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Times the packaged service on 1,000 subsystems with 10,000 namespaces: applying them, one further change, a scrape,
 * and a start after {@code kill -9}. Arguments: the backend types to try (default: null and file).
 */
public final class ControlBenchmark {
    private static final int SUBSYSTEMS = 1000;
    private static final int NAMESPACES_EACH = 10;
    private static final int FURTHER_PUTS = 101;

    private ControlBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println(
                "| Backend | Apply | One more PUT: median, 90th percentile | Scrape | Start, empty | Start, full |");
        System.out.println("|---|---|---|---|---|---|");
        for (String type : arguments.length == 0 ? List.of("null", "file") : List.of(arguments)) {
            Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-control");
            try (LocalService service = new LocalService(folder, Jvm.DEFAULTS)) {
                measure(service, type);
            } finally {
                Folders.delete(folder);
            }
        }
    }

    private static void measure(LocalService service, String type) {
        service.start().kill();
        double emptyStart = seconds(service::start);
        String config = Json.write(Map.of(
                "subsystems",
                IntStream.range(0, SUBSYSTEMS)
                        .mapToObj(i -> subsystem(service, type, i))
                        .toList()));
        double apply =
                seconds(() -> service.api().send("PUT", "/config", config).orThrow());
        double[] puts = IntStream.range(0, FURTHER_PUTS)
                .mapToDouble(i -> seconds(() -> service.api()
                        .put(
                                "/subsystems/" + nqn(i) + "/namespaces/99",
                                Map.of("backend", backend(service, type, "more-" + i)))))
                .sorted()
                .toArray();
        double scrape = seconds(service::metrics);
        service.kill();
        double fullStart = seconds(service::start);
        double available = service.metrics().sum("nvmeof_namespaces", "state=\"available\"");
        if (available != SUBSYSTEMS * NAMESPACES_EACH + FURTHER_PUTS) {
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

    private static Map<String, Object> subsystem(LocalService service, String type, int index) {
        return Map.of(
                "nqn", nqn(index),
                "hosts", List.of("nqn.2026-01.com.example:host-" + index),
                "namespaces",
                        IntStream.rangeClosed(1, NAMESPACES_EACH)
                                .mapToObj(nsid ->
                                        Map.of("nsid", nsid, "backend", backend(service, type, index + "-" + nsid)))
                                .toList());
    }

    private static String nqn(int index) {
        return "nqn.2026-01.com.example:volume-" + index;
    }

    private static Backend backend(LocalService service, String type, String name) {
        return new Backend(
                type, type.equals("file") ? service.volumes().resolve(name).toString() : null, "64KiB");
    }

    private static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }
}
