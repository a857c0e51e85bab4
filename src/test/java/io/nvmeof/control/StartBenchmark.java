package io.nvmeof.control;

import io.nvmeof.config.Folders;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The time from running the package's launcher until a stored listener has admitted a host, with the cache and without,
 * in turns. Arguments: the unpacked package, and optionally an earlier one to start in the same rounds.
 */
public final class StartBenchmark {
    private static final int ROUNDS = 5;
    private static final long POLL_MILLIS = 5;

    private record Way(String name, Path launcher, String cacheFolder) {}

    private StartBenchmark() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-start");
        String cache = folder.resolve("cache").toString();
        Path launcher = Path.of(arguments[0], "bin/nvmeof-target");
        List<Way> ways = new ArrayList<>(
                List.of(new Way("No cache", launcher, "off"), new Way("With the cache", launcher, cache)));
        if (arguments.length > 1) {
            ways.addFirst(new Way("The earlier package", Path.of(arguments[1], "bin/nvmeof-target"), "off"));
        }
        try {
            ProcessBuilder recorder = new ProcessBuilder(launcher.toString(), "--record-cache").inheritIO();
            recorder.environment().put("NVMEOF_CACHE_DIR", cache);
            if (recorder.start().waitFor() != 0) {
                throw new AssertionError("The cache was not recorded");
            }
            System.out.println(
                    "| Namespaces on files | Start | Until a host is admitted | Processor time | Ratio to the first (range) |");
            System.out.println("|--:|---|--:|--:|--:|");
            for (int namespaces : List.of(10, 1000)) {
                compare(folder.resolve("with-" + namespaces), namespaces, ways);
            }
        } finally {
            Folders.delete(folder);
        }
    }

    /** A service that has stored a configuration, and has stopped. */
    private record Stopped(LocalService service, InetSocketAddress address, HostIdentity host) {
        static Stopped of(Path folder, int namespaces, Way way) {
            try (LocalService service = new LocalService(folder)) {
                service.through(way.launcher)
                        .with("NVMEOF_CACHE_DIR", way.cacheFolder)
                        .start();
                Crowd crowd = new Crowd(service, "file", namespaces);
                crowd.apply();
                Stopped stopped = new Stopped(service, service.listen("main"), crowd.admit(0));
                stopped.connect().close();
                service.stop();
                return stopped;
            }
        }

        HostController connect() {
            return TcpWire.connect(address, host, Crowd.nqn(0));
        }
    }

    private static void compare(Path folder, int namespaces, List<Way> ways) throws InterruptedException {
        List<Stopped> services = ways.stream()
                .map(way -> Stopped.of(folder.resolve(way.name), namespaces, way))
                .toList();
        double[][] seconds = new double[ways.size()][ROUNDS];
        double[][] processor = new double[ways.size()][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int turn = 0; turn < ways.size(); turn++) {
                int way = (round + turn) % ways.size();
                Stopped stopped = services.get(way);
                long start = System.nanoTime();
                try (LocalService service = stopped.service) {
                    service.launch();
                    awaitListener(stopped.address, service);
                    HostController host = stopped.connect();
                    seconds[way][round] = (System.nanoTime() - start) / 1e9;
                    processor[way][round] = ProcessHandle.of(service.pid())
                                    .orElseThrow()
                                    .info()
                                    .totalCpuDuration()
                                    .orElseThrow()
                                    .toMillis()
                            / 1e3;
                    host.close();
                }
            }
        }
        for (int way = 0; way < ways.size(); way++) {
            double[] own = seconds[way];
            double[] ratios = IntStream.range(0, ROUNDS)
                    .mapToDouble(round -> own[round] / seconds[0][round])
                    .sorted()
                    .toArray();
            System.out.printf(
                    "| %d | %s | %.2f s | %.2f s | **%.2f** (%.2f to %.2f) |%n",
                    namespaces,
                    ways.get(way).name,
                    median(own),
                    median(processor[way]),
                    median(ratios),
                    ratios[0],
                    ratios[ROUNDS - 1]);
        }
    }

    private static void awaitListener(InetSocketAddress address, LocalService service) throws InterruptedException {
        while (ProcessHandle.of(service.pid()).isPresent()) {
            try (var _ = new Socket(address.getAddress(), address.getPort())) {
                return;
            } catch (IOException notYet) {
                Thread.sleep(POLL_MILLIS);
            }
        }
        throw new AssertionError("The service ended while starting: " + service.log());
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
