package io.nvmeof.rdma;

import static io.nvmeof.bindings.VerbsH.ibv_context__poll_cq;
import static io.nvmeof.bindings.VerbsH.ibv_context__post_recv;
import static io.nvmeof.bindings.VerbsH.ibv_context__post_send;
import static io.nvmeof.bindings.VerbsH.ibv_context__req_notify_cq;
import static io.nvmeof.bindings.VerbsH.ibv_cq__context;
import static io.nvmeof.bindings.VerbsH.ibv_qp__context;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.nvmeof.core.catalog.HostDirectory;
import io.nvmeof.core.limit.RateLimit;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.rig.CommandLoop;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.Storage;
import io.nvmeof.storage.Storages;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.rdma.NativeVerbs;
import io.nvmeof.transport.QueueLimits;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Counts the bytes that the I/O path allocates. The rig's reactors run on this thread, with every counter on. */
class AllocationTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int ATTEMPTS = 20;

    /**
     * The JVM allocates a little of its own while it links and compiles, so this looks for one stretch with no allocation
     * at all. Whatever a command allocated would be in every stretch.
     */
    private static long leastAllocatedBy(int rounds, Runnable round) {
        long least = Long.MAX_VALUE;
        for (int attempt = 0; attempt < ATTEMPTS && least > 0; attempt++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < rounds; i++) {
                round.run();
            }
            least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
        }
        return least;
    }

    @Test
    void aCommandThatWaitsUnderALimitAllocatesNothing() {
        long[] nanos = {0};
        try (var rig = new Rig(false, QueueLimits.DEFAULT, 1, () -> nanos[0] += 10_000)) {
            var limit = new RateLimit(10_000, 1L << 30);
            rig.apply(Rig.subsystem(
                    new HostDirectory.Host(Set.of(), null, false, limit),
                    Rig.inGroupOne(rig.namespace(1, Storage.openNull(1 << 20)))));
            var loop = new CommandLoop(rig, rig.connect().io(), Cmd.read(1, 0, 4096), 16);

            assertThat(leastAllocatedBy(100, loop::round)).isZero();
            assertThat(nanos[0]).as("1,600 commands have waited").isGreaterThan(100_000_000);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "null,IO_URING,false",
        "memory,IO_URING,false",
        "file,IO_URING,false",
        "file,AIO,false",
        "null,IO_URING,true"
    })
    void noCommandAllocates(String backend, Storages.Engine engine, boolean iwarp, @TempDir Path folder)
            throws Exception {
        try (var rig = new Rig(iwarp, QueueLimits.DEFAULT)) {
            CompletableFuture<Storage> starting =
                    CompletableFuture.supplyAsync(() -> Storages.start(rig.reactors, engine, rig.events::add));
            while (!starting.isDone()) {
                rig.turn();
            }
            Path file = Files.write(folder.toRealPath().resolve("disk"), new byte[1 << 20]);
            try (Storage storage = starting.join();
                    BlockStore store = switch (backend) {
                        case "null" -> Storage.openNull(1 << 20);
                        case "memory" -> Storage.openMemory(1 << 20);
                        default -> storage.openFile(file, Storage.Access.EXCLUSIVE, 512);
                    }) {
                assertThat(storage.usesIoUring() || storage.usesAio())
                        .as("this test needs io_uring")
                        .isTrue();
                rig.serve(rig.namespace(1, store), rig.namespace(2, rig.newStore()));
                HostController controller = rig.connect();
                for (Cmd command : List.of(
                        Cmd.read(1, 0, 4096),
                        // More than the pool holds, so some wait.
                        Cmd.read(1, 0, 128 << 10),
                        Cmd.write(1, 0, new byte[4096]).inCapsule(),
                        Cmd.write(1, 0, new byte[8192]),
                        Cmd.flush(1))) {
                    var loop = new CommandLoop(rig, controller.addIoQueue(), command, 16);
                    assertThat(leastAllocatedBy(100, loop::round)).isZero();
                }
            }
        }
    }

    @Test
    void noCallToTheProviderAllocates() {
        try (Arena arena = Arena.ofConfined()) {
            // Stands in for the provider: it ignores its arguments and returns 0.
            long provider = Linker.nativeLinker()
                    .defaultLookup()
                    .findOrThrow("sched_yield")
                    .address();
            long context = arena.allocate(4096, 8).address();
            IntStream.of(
                            ibv_context__post_send(),
                            ibv_context__post_recv(),
                            ibv_context__poll_cq(),
                            ibv_context__req_notify_cq())
                    .forEach(operation -> Memory.putLong(context + operation, provider));
            long queue = arena.allocate(256, 8).address();
            Memory.putLong(queue + ibv_qp__context(), context);
            Memory.putLong(queue + ibv_cq__context(), context);
            var verbs = new NativeVerbs();

            assertThat(leastAllocatedBy(2000, () -> {
                        verbs.postSend(queue, 0, 0);
                        verbs.postReceive(queue, 0, 0);
                        verbs.poll(queue, 1, 0);
                        verbs.arm(queue);
                    }))
                    .isZero();
        }
    }
}
