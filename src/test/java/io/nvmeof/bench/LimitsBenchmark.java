package io.nvmeof.bench;

import io.nvmeof.config.Folders;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.TcpWire;
import io.nvmeof.lab.Api;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import io.nvmeof.nvme.Status;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Two of the tests' own hosts on TCP over loopback, each with a file of its own. The quiet one reads 4 KiB at depth 8, and the
 * noisy one 64 KiB at depth 31 on each of two queues.
 */
public final class LimitsBenchmark {
    private static final int ROUNDS = 9;
    private static final long RUN_MILLIS = 2000;
    private static final int NOISY_BYTES = 64 << 10;
    private static final int DISK_BYTES = 16 << 20;
    private static final HostIdentity NOISY = HostIdentity.named("noisy");
    private static final String PROFILE = "/hosts/" + NOISY.nqn();

    private LimitsBenchmark() {}

    /** One thread for each queue, from its making until it is closed. */
    private static final class Load implements AutoCloseable {
        private final AtomicLong done = new AtomicLong();
        private final List<CompletableFuture<Void>> threads;
        private volatile boolean running = true;

        Load(List<HostQueue> queues, int bytes, int depth) {
            threads = queues.stream()
                    .map(queue -> CompletableFuture.runAsync(
                            () -> drive(queue, Cmd.read(1, 0, bytes), depth),
                            Thread.ofPlatform().daemon()::start))
                    .toList();
        }

        private void drive(HostQueue queue, Cmd command, int depth) {
            ArrayDeque<Integer> sent = new ArrayDeque<>();
            while (running || !sent.isEmpty()) {
                while (running && sent.size() < depth) {
                    sent.add(queue.submit(command));
                }
                if (!sent.isEmpty() && queue.await(sent.remove()).status() != Status.SUCCESS) {
                    throw new AssertionError("a read has failed");
                }
                done.incrementAndGet();
            }
        }

        double iops() throws InterruptedException {
            Thread.sleep(RUN_MILLIS / 8);
            long before = done.get();
            long start = System.nanoTime();
            Thread.sleep(RUN_MILLIS);
            return (done.get() - before) * 1e9 / (System.nanoTime() - start);
        }

        @Override
        public void close() {
            running = false;
            threads.forEach(CompletableFuture::join);
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "bench-limits");
        try {
            for (int reactors = 1; reactors <= 2; reactors++) {
                try (LocalService service = new LocalService(folder.resolve("r" + reactors), Jvm.LAUNCHER)
                        .with("NVMEOF_REACTORS", Integer.toString(reactors))
                        .start()) {
                    measure(service, reactors == 1);
                }
            }
        } finally {
            Folders.delete(folder);
        }
    }

    private static void measure(LocalService service, boolean besideANeighbour)
            throws IOException, InterruptedException {
        InetSocketAddress address = service.listen("main");
        for (String name : List.of("quiet", "noisy")) {
            Path file = Files.write(service.volumes().resolve(name), Rig.filled(DISK_BYTES, 1));
            service.api()
                    .put(
                            "/subsystems/" + name,
                            Map.of(
                                    "allowAnyHost",
                                    true,
                                    "namespaces",
                                    List.of(Map.of(
                                            "nsid", 1, "backend", Map.of("type", "file", "path", file.toString())))));
        }
        try (HostController quiet = TcpWire.connect(address, HostIdentity.named("quiet"), "quiet");
                HostController noisy = TcpWire.connect(address, NOISY, "noisy")) {
            List<HostQueue> queues = List.of(noisy.addIoQueue(), noisy.addIoQueue());
            if (besideANeighbour) {
                measureNeighbour(service.api(), quiet, queues);
            } else {
                measureExactness(service.api(), queues);
            }
        }
    }

    private static void measureNeighbour(Api api, HostController quiet, List<HostQueue> noisy)
            throws InterruptedException {
        double[][] runs = new double[4][ROUNDS];
        try (Load load = new Load(List.of(quiet.io()), 4096, 8)) {
            // The first rounds are for the compilers.
            for (int round = -3; round < ROUNDS; round++) {
                int at = Math.max(0, round);
                double before = load.iops();
                api.put(PROFILE, Map.of("limits", Map.of("iops", 200)));
                try (Load _ = new Load(noisy, NOISY_BYTES, 31)) {
                    runs[1][at] = load.iops();
                }
                runs[0][at] = (before + load.iops()) / 2;
                runs[1][at] /= runs[0][at];
                api.delete(PROFILE);
                try (Load other = new Load(noisy, NOISY_BYTES, 31)) {
                    runs[2][at] = load.iops() / runs[0][at];
                    runs[3][at] = other.iops();
                }
            }
        }
        List<String> names = List.of(
                "IOPS alone",
                "share beside the noisy host at 200 IOPS",
                "share beside it with no limit",
                "the noisy host's IOPS with no limit");
        for (int i = 0; i < runs.length; i++) {
            Arrays.sort(runs[i]);
            System.out.printf(
                    "%-42s %9.2f (%.2f to %.2f)%n", names.get(i), runs[i][ROUNDS / 2], runs[i][0], runs[i][ROUNDS - 1]);
        }
    }

    private static void measureExactness(Api api, List<HostQueue> queues) throws InterruptedException {
        try (Load load = new Load(queues, 4096, 31)) {
            for (int i = 0; i < 3; i++) {
                var _ = load.iops();
            }
            for (int iops : new int[] {10_000, 1000, 100}) {
                api.put(PROFILE, Map.of("limits", Map.of("iops", iops)));
                var _ = load.iops();
                System.out.printf("on two reactors, a limit of %d IOPS gives %.3f of it%n", iops, load.iops() / iops);
            }
            api.delete(PROFILE);
            api.patch("/subsystems/noisy/namespaces/1", Map.of("limits", Map.of("bytesPerSecond", "20MiB")));
            var _ = load.iops();
            System.out.printf(
                    "on two reactors, a limit of 20 MiB/s gives %.3f of it%n", load.iops() * 4096 / (20 << 20));
        }
    }
}
