package io.nvmeof.bench;

import static io.nvmeof.bench.StoreRuns.EVENTS;
import static io.nvmeof.bench.StoreRuns.RUN;
import static io.nvmeof.bench.StoreRuns.WORKLOADS;
import static io.nvmeof.bench.StoreRuns.compare;

import com.sun.management.ThreadMXBean;
import io.nvmeof.bench.StoreRuns.Workload;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.Storages;
import io.nvmeof.sys.NativeException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Storage on one reactor and one file: io_uring in turns with {@code fio} on io_uring, and Linux AIO in turns with our
 * io_uring. Takes the file's folder.
 */
public final class StorageBenchmark {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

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

    /** A reactor with the file open on one engine. */
    private static final class Engine implements AutoCloseable {
        private final Reactors reactors;
        private final Storage storage;
        private final BlockStore store;

        Engine(Storages.Engine kind, Path file) throws NativeException {
            reactors = StoreRuns.startReactor();
            storage = Storages.start(reactors, kind, EVENTS);
            store = storage.openFile(file, Storage.Access.SHARED, 4096);
        }

        double run(Workload workload) {
            return StoreRuns.run(reactors, store, workload);
        }

        @Override
        public void close() {
            store.close();
            storage.close();
            reactors.close();
        }
    }

    /** With registered buffers, as the reactor has them. */
    private static double runFio(Path file, Workload workload) {
        return fio(file, StoreRuns.optionsFor(workload), "--fixedbufs", "--registerfiles");
    }

    private static double fio(Path file, Object... options) {
        return StoreRuns.fio(Map.of(), "--ioengine=io_uring", "--filename=" + file, List.of(options));
    }
}
