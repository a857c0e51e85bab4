package io.nvmeof.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.management.ThreadMXBean;
import io.nvmeof.events.EventSink;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.storage.StorageRequest.Operation;
import io.nvmeof.storage.Storages;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Storage on one reactor and one file: io_uring in turns with {@code fio} on io_uring, and Linux AIO in turns with our
 * io_uring. Takes the file's folder.
 */
public final class StorageBenchmark {
    private static final EventSink EVENTS = System.err::println;
    private static final long FILE_BYTES = 1L << 30;
    private static final int PAIRS = 7;
    private static final Duration RUN = Duration.ofSeconds(1);

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final List<Workload> WORKLOADS = List.of(
            new Workload(Operation.READ, 4096, 1),
            new Workload(Operation.READ, 4096, 32),
            new Workload(Operation.WRITE, 4096, 32),
            new Workload(Operation.READ, 128 << 10, 8),
            new Workload(Operation.WRITE, 128 << 10, 8));

    private record Workload(Operation operation, int bytes, int depth) {
        String pattern() {
            return operation == Operation.READ ? "randread" : "randwrite";
        }
    }

    /** Keeps one request in flight until the time is up. */
    private static final class Worker {
        private final Reactor reactor;
        private final BlockStore store;
        private final Workload workload;
        private final StorageRequest request;
        private final BufferClaim buffer = new BufferClaim(() -> {});
        private final SplittableRandom random = new SplittableRandom();
        private final CompletableFuture<Long> done = new CompletableFuture<>();
        private long endNanos;
        private long completed;

        Worker(Reactor reactor, BlockStore store, Workload workload) {
            this.reactor = reactor;
            this.store = store;
            this.workload = workload;
            request = new StorageRequest(reactor, this::onComplete);
        }

        void start() {
            buffer.acquire(reactor.pool().openAccount(), new BufferHolder(), workload.bytes());
            // Not zeros, which a virtual disk may treat specially.
            for (int at = 0; at < workload.bytes(); at += Long.BYTES) {
                Memory.putLong(buffer.address() + at, random.nextLong());
            }
            endNanos = reactor.nowNanos() + RUN.toNanos();
            submit();
        }

        private void submit() {
            long offset = random.nextLong(FILE_BYTES / workload.bytes()) * workload.bytes();
            store.submit(request.set(workload.operation(), offset, workload.bytes(), buffer.address(), false));
        }

        private void onComplete(int errno) {
            if (errno != 0) {
                done.completeExceptionally(new IOException(Errno.describe(errno)));
            } else if (reactor.nowNanos() < endNanos) {
                completed++;
                submit();
            } else {
                buffer.release();
                done.complete(completed);
            }
        }
    }

    private StorageBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        Path file = Files.createTempFile(Path.of(arguments[0]), "storage", null).toRealPath();
        fio(file, "--rw=write", "--bs=1m", "--end_fsync=1");
        try (var ring = new Engine(Storages.Engine.IO_URING, file);
                var aio = new Engine(Storages.Engine.AIO, file)) {
            System.out.println("| Workload | fio IOPS | io_uring IOPS | Ratio | Range |\n|---|--:|--:|--:|--:|");
            for (Workload workload : WORKLOADS) {
                System.out.println(compare(workload, () -> runFio(file, workload), () -> ring.run(workload)));
            }
            System.out.println(
                    "\n| Workload | io_uring IOPS | AIO IOPS | Ratio | Range | Bytes a command |\n|---|--:|--:|--:|--:|--:|");
            for (Workload workload : WORKLOADS) {
                String row = compare(workload, () -> ring.run(workload), () -> aio.run(workload));
                long before = THREADS.getTotalThreadAllocatedBytes();
                double commands = aio.run(workload) * RUN.toSeconds();
                System.out.printf(
                        Locale.ROOT,
                        "%s %.0f |%n",
                        row,
                        Math.floor((THREADS.getTotalThreadAllocatedBytes() - before) / commands));
            }
        } finally {
            Files.delete(file);
        }
    }

    private static String compare(Workload workload, Callable<Double> first, Callable<Double> second) throws Exception {
        first.call();
        second.call();
        double[] firsts = new double[PAIRS];
        double[] seconds = new double[PAIRS];
        double[] ratios = new double[PAIRS];
        for (int pair = 0; pair < PAIRS; pair++) {
            if (pair % 2 == 0) {
                firsts[pair] = first.call();
                seconds[pair] = second.call();
            } else {
                seconds[pair] = second.call();
                firsts[pair] = first.call();
            }
            ratios[pair] = seconds[pair] / firsts[pair];
        }
        Stream.of(firsts, seconds, ratios).forEach(Arrays::sort);
        return String.format(
                Locale.ROOT,
                "| %d KiB %s, depth %d | %.0f | %.0f | **%.2f** | %.2f–%.2f |",
                workload.bytes() >> 10,
                workload.pattern().replace("rand", "random "),
                workload.depth(),
                firsts[PAIRS / 2],
                seconds[PAIRS / 2],
                ratios[PAIRS / 2],
                ratios[0],
                ratios[PAIRS - 1]);
    }

    /** A reactor with the file open on one engine. */
    private static final class Engine implements AutoCloseable {
        private final Reactors reactors;
        private final Storage storage;
        private final BlockStore store;

        Engine(Storages.Engine kind, Path file) throws NativeException {
            var settings =
                    new ReactorSettings(1, BufferPool.AMPLE_SHARED_BYTES, ReactorSettings.DEFAULT_BUSY_POLL, List.of());
            reactors = new Reactors(settings, Clock.SYSTEM, EVENTS);
            reactors.start();
            storage = Storages.start(reactors, kind, EVENTS);
            store = storage.openFile(file, Storage.Access.SHARED, 4096);
        }

        double run(Workload workload) {
            Reactor reactor = reactors.all().getFirst();
            List<Worker> workers = Stream.generate(() -> new Worker(reactor, store, workload))
                    .limit(workload.depth())
                    .toList();

            workers.forEach(worker -> reactor.execute(worker::start));
            return workers.stream().mapToDouble(worker -> worker.done.join()).sum() / RUN.toSeconds();
        }

        @Override
        public void close() {
            store.close();
            storage.close();
            reactors.close();
        }
    }

    /** With registered buffers and batches, as the reactor has them. */
    private static double runFio(Path file, Workload workload) throws IOException {
        return fio(
                file,
                "--rw=" + workload.pattern(),
                "--bs=" + workload.bytes(),
                "--iodepth=" + workload.depth(),
                "--iodepth_batch_submit=" + workload.depth(),
                "--iodepth_batch_complete_max=" + workload.depth(),
                "--fixedbufs",
                "--registerfiles",
                "--time_based",
                "--runtime=" + RUN.toSeconds());
    }

    private static double fio(Path file, String... options) throws IOException {
        var command =
                new ArrayList<>(List.of("fio", "--name=storage", "--ioengine=io_uring", "--direct=1", "--norandommap"));
        command.addAll(List.of("--filename=" + file, "--size=" + FILE_BYTES, "--output-format=json"));
        command.addAll(List.of(options));
        Process fio = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        var job = new ObjectMapper().readTree(fio.getInputStream()).at("/jobs/0");
        return job.at("/read/iops").asDouble() + job.at("/write/iops").asDouble();
    }
}
