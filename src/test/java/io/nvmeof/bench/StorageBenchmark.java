package io.nvmeof.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.nvmeof.events.EventSink;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.storage.StorageRequest.Operation;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The storage engine on one reactor, in turns with {@code fio} on io_uring, on one file. Takes the file's folder. */
public final class StorageBenchmark {
    private static final EventSink EVENTS = System.err::println;
    private static final long FILE_BYTES = 1L << 30;
    private static final int PAIRS = 7;
    private static final Duration RUN = Duration.ofSeconds(1);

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
            Memory.slice(buffer.address(), workload.bytes())
                    .asByteBuffer()
                    .asLongBuffer()
                    .put(random.longs(workload.bytes() / 8).toArray());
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
        var settings = new ReactorSettings(1, 64 << 20, ReactorSettings.DEFAULT_BUSY_POLL, List.of());
        try (var reactors = new Reactors(settings, Clock.SYSTEM, EVENTS)) {
            reactors.start();
            fio(file, "--rw=write", "--bs=1m", "--end_fsync=1");
            try (Storage storage = Storage.start(reactors, EVENTS);
                    BlockStore store = storage.openFile(file, Storage.Access.EXCLUSIVE, 4096)) {
                System.out.println("| Workload | fio IOPS | Our IOPS | Ratio | Range |\n|---|--:|--:|--:|--:|");
                for (Workload workload : List.of(
                        new Workload(Operation.READ, 4096, 1),
                        new Workload(Operation.READ, 4096, 32),
                        new Workload(Operation.WRITE, 4096, 32),
                        new Workload(Operation.READ, 128 << 10, 8))) {
                    compare(reactors.all().getFirst(), store, file, workload);
                }
            }
        } finally {
            Files.delete(file);
        }
    }

    private static void compare(Reactor reactor, BlockStore store, Path file, Workload workload) throws Exception {
        runOurs(reactor, store, workload);
        runFio(file, workload);
        double[] theirs = new double[PAIRS];
        double[] ours = new double[PAIRS];
        double[] ratios = new double[PAIRS];
        for (int pair = 0; pair < PAIRS; pair++) {
            if (pair % 2 == 0) {
                theirs[pair] = runFio(file, workload);
                ours[pair] = runOurs(reactor, store, workload);
            } else {
                ours[pair] = runOurs(reactor, store, workload);
                theirs[pair] = runFio(file, workload);
            }
            ratios[pair] = ours[pair] / theirs[pair];
        }
        Stream.of(theirs, ours, ratios).forEach(Arrays::sort);
        System.out.printf(
                Locale.ROOT,
                "| %d KiB %s, depth %d | %.0f | %.0f | **%.2f** | %.2f–%.2f |%n",
                workload.bytes() >> 10,
                workload.pattern().replace("rand", "random "),
                workload.depth(),
                theirs[PAIRS / 2],
                ours[PAIRS / 2],
                ratios[PAIRS / 2],
                ratios[0],
                ratios[PAIRS - 1]);
    }

    private static double runOurs(Reactor reactor, BlockStore store, Workload workload) {
        List<Worker> workers = Stream.generate(() -> new Worker(reactor, store, workload))
                .limit(workload.depth())
                .toList();
        workers.forEach(worker -> reactor.execute(worker::start));
        return workers.stream().mapToDouble(worker -> worker.done.join()).sum() / RUN.toSeconds();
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
