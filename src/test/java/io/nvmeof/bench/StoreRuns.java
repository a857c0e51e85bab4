package io.nvmeof.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.events.EventSink;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Program;
import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.ReactorSettings;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.storage.StorageRequest.Operation;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Runs workloads on a store and in fio, in turns. */
final class StoreRuns {
    static final long BYTES = 1L << 30;
    static final Duration RUN = Duration.ofSeconds(1);
    static final EventSink EVENTS = System.err::println;
    private static final int PAIRS = 7;
    static final List<Workload> WORKLOADS = List.of(
            new Workload(Operation.READ, 4096, 1),
            new Workload(Operation.READ, 4096, 32),
            new Workload(Operation.WRITE, 4096, 32),
            new Workload(Operation.READ, 128 << 10, 8),
            new Workload(Operation.WRITE, 128 << 10, 8));

    record Workload(Operation operation, int bytes, int depth) {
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
            long offset = random.nextLong(BYTES / workload.bytes()) * workload.bytes();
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

    static String compare(Workload workload, Callable<Double> first, Callable<Double> second) throws Exception {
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

    private StoreRuns() {}

    static Reactors startReactor() throws NativeException {
        var reactors = new Reactors(
                new ReactorSettings(1, BufferPool.AMPLE_SHARED_BYTES, ReactorSettings.DEFAULT_BUSY_POLL, List.of()),
                Clock.SYSTEM,
                EVENTS);
        reactors.start();
        return reactors;
    }

    /** Returns the IOPS. */
    static double run(Reactors reactors, BlockStore store, Workload workload) {
        Reactor reactor = reactors.all().getFirst();
        List<Worker> workers = Stream.generate(() -> new Worker(reactor, store, workload))
                .limit(workload.depth())
                .toList();
        workers.forEach(worker -> reactor.execute(worker::start));
        return workers.stream().mapToDouble(worker -> worker.done.join()).sum() / RUN.toSeconds();
    }

    /** In batches, as a reactor has them. */
    static List<String> optionsFor(Workload workload) {
        return List.of(
                "--rw=" + workload.pattern(),
                "--bs=" + workload.bytes(),
                "--iodepth=" + workload.depth(),
                "--iodepth_batch_submit=" + workload.depth(),
                "--iodepth_batch_complete_max=" + workload.depth(),
                "--time_based",
                "--runtime=" + RUN.toSeconds());
    }

    /** Returns the IOPS. */
    static double fio(Map<String, String> environment, Object... options) {
        String report = Program.start(
                        environment,
                        "fio",
                        "--name=storage",
                        "--direct=1",
                        "--norandommap",
                        "--size=" + BYTES,
                        "--output-format=json",
                        List.of(options))
                .await()
                .orThrow()
                .out();
        JsonNode job = Json.parse(report.substring(report.indexOf('{'))).at("/jobs/0");
        return job.at("/read/iops").asDouble() + job.at("/write/iops").asDouble();
    }
}
