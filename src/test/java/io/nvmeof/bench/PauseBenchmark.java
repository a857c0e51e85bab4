package io.nvmeof.bench;

import io.nvmeof.config.Folders;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * How long the JVM holds the reactors up while the API is busy, for each collector. A command waits for the rest of any
 * pause that it arrives in, so the JVM's log of its pauses gives the delay of a steady stream of commands. Arguments:
 * sets of JVM options to try after the launcher's (default: each collector).
 */
public final class PauseBenchmark {
    private static final List<String> COLLECTORS = List.of(
            "-XX:+UseSerialGC",
            "-XX:+UseSerialGC -Xms96m -XX:NewSize=64m",
            "-XX:+UseG1GC",
            "-XX:+UseShenandoahGC",
            "-XX:+UseShenandoahGC -XX:SoftMaxHeapSize=128m",
            "-XX:+UseZGC",
            "-XX:+UseZGC -XX:SoftMaxHeapSize=128m");
    /** With the heap that the DaemonSet's memory limit gives. */
    private static final String BASE = "@src/main/dist/conf/jvm.options -Xmx512m -XX:-UseSerialGC ";

    private static final int SUBSYSTEMS = 100;
    private static final int NAMESPACES_EACH = 10;
    private static final Duration WARM_UP = Duration.ofSeconds(15);
    private static final Duration RUN = Duration.ofSeconds(15);
    private static final Pattern PAUSE = Pattern.compile("Total: (\\d+) ns");

    private PauseBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        System.out.println(
                "| Options | Requests a second | Delay: p99 | p99.9 | Longest | Resident: at start | Busy |");
        System.out.println("|---|--:|--:|--:|--:|--:|--:|");
        for (String options : arguments.length == 0 ? COLLECTORS : List.of(arguments)) {
            Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-pauses");
            Path log = folder.resolve("pauses");
            try (LocalService service = new LocalService(folder, Jvm.DEFAULTS)) {
                service.with("JDK_JAVA_OPTIONS", BASE + options + " -Xlog:safepoint:file=" + log);
                measure(service.start(), options, log);
            } finally {
                Folders.delete(folder);
            }
        }
    }

    private static void measure(LocalService service, String options, Path log) throws IOException {
        long atStartMib = residentMib(service);
        List<?> namespaces = IntStream.rangeClosed(1, NAMESPACES_EACH)
                .mapToObj(nsid -> Map.of("nsid", nsid, "backend", new Backend("null", null, "1GiB")))
                .toList();
        service.api()
                .put(
                        "/config",
                        Map.of(
                                "subsystems",
                                IntStream.range(0, SUBSYSTEMS)
                                        .mapToObj(i -> Map.of("nqn", "volume-" + i, "namespaces", namespaces))
                                        .toList()));
        keepBusy(service, WARM_UP);
        int earlier = pauses(log).length;
        long start = System.nanoTime();
        int requests = keepBusy(service, RUN);
        long nanos = System.nanoTime() - start;
        long[] pauses = Arrays.stream(pauses(log)).skip(earlier).toArray();
        System.out.printf(
                "| `%s` | %.0f | %.2f ms | %.2f ms | %.2f ms | %d MiB | %d MiB |%n",
                options,
                requests * 1e9 / nanos,
                delayMillis(pauses, nanos / 100),
                delayMillis(pauses, nanos / 1000),
                delayMillis(pauses, 0),
                atStartMib,
                residentMib(service));
    }

    /** One client that never rests. Returns how many requests it made. */
    private static int keepBusy(LocalService service, Duration length) {
        String namespace = "/subsystems/volume-0/namespaces/99";
        List<Runnable> round = List.of(
                () -> service.api().put(namespace, Map.of("backend", new Backend("null", null, "1GiB"))),
                () -> service.api().send("GET", "/config", "").orThrow(),
                () -> service.api().delete(namespace),
                () -> service.management("/q/metrics").orThrow());
        int requests = 0;
        for (long end = System.nanoTime() + length.toNanos(); System.nanoTime() - end < 0; requests++) {
            round.get(requests % round.size()).run();
        }
        return requests;
    }

    private static long[] pauses(Path log) throws IOException {
        return PAUSE.matcher(Files.readString(log))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .toArray();
    }

    /** The least delay, to 10 µs, that is exceeded only by the commands which arrive in {@code unluckyNanos} of the run. */
    private static double delayMillis(long[] pauses, long unluckyNanos) {
        return LongStream.iterate(0, delay -> delay + 10_000)
                        .filter(delay -> Arrays.stream(pauses)
                                        .map(pause -> Math.max(0, pause - delay))
                                        .sum()
                                <= unluckyNanos)
                        .findFirst()
                        .orElseThrow()
                / 1e6;
    }

    private static long residentMib(LocalService service) throws IOException {
        Matcher resident = Pattern.compile("VmRSS:\\s*(\\d+)")
                .matcher(Files.readString(Path.of("/proc/" + service.pid() + "/status")));
        return Long.parseLong(resident.results().findFirst().orElseThrow().group(1)) / 1024;
    }
}
