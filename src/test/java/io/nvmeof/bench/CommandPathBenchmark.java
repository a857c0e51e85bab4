package io.nvmeof.bench;

import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.ReservationCmds;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.reservation.ReservationType;
import io.nvmeof.rig.CommandLoop;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import io.nvmeof.transport.QueueLimits;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The target's own cost for one command, from the received capsule to the completion of its response, beside one
 * {@code pread} from tmpfs. The time includes the simulated device's work on both queues, but no transfer of data.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(3)
public class CommandPathBenchmark {
    private static final int BYTES = 4096;
    private static final int DEPTH = 32;

    /** A target on one reactor and the real clock. */
    @State(Scope.Thread)
    public static class Served {
        /** The backend; "guarded" is {@code null} with a list of hosts, an ANA state and a reservation for each command to pass. */
        @Param({"null", "guarded", "memory"})
        String kind;

        CommandLoop single;
        CommandLoop deep;

        @Setup
        public void connect() throws NativeException {
            boolean guarded = kind.equals("guarded");
            var rig = new Rig(false, QueueLimits.DEFAULT, 1, Clock.SYSTEM);
            Namespace namespace = rig.namespace(
                    1, kind.equals("memory") ? Storage.openMemory(Rig.DISK_BYTES) : Storage.openNull(Rig.DISK_BYTES));
            var member = new Namespaces.Member(namespace, 1, guarded ? Set.of(Rig.HOST.nqn()) : null, null);
            rig.apply(
                    guarded ? Map.of(1, AnaState.NON_OPTIMIZED) : Map.of(),
                    Rig.subsystem(Map.of(), new Namespaces(List.of(member))));
            HostController controller = rig.connect();
            controller.io().ok(Cmd.write(1, 0, Rig.filled(BYTES, 1)));
            if (guarded) {
                controller.io().ok(ReservationCmds.register(1));
                controller.io().ok(ReservationCmds.acquire(1, ReservationType.EXCLUSIVE_ACCESS_REGISTRANTS_ONLY));
            }
            single = new CommandLoop(rig, controller.addIoQueue(), Cmd.read(1, 0, BYTES), 1);
            deep = new CommandLoop(rig, controller.addIoQueue(), Cmd.read(1, 0, BYTES), DEPTH);
        }
    }

    /** One page of tmpfs, read through a bare downcall, so that it is as fast as it can be. */
    @State(Scope.Thread)
    public static class Tmpfs {
        static final MethodHandle PREAD = Linker.nativeLinker()
                .downcallHandle(
                        Linker.nativeLinker().defaultLookup().findOrThrow("pread"),
                        FunctionDescriptor.of(
                                ValueLayout.JAVA_LONG,
                                ValueLayout.JAVA_INT,
                                ValueLayout.JAVA_LONG,
                                ValueLayout.JAVA_LONG,
                                ValueLayout.JAVA_LONG));

        final long buffer = Arena.global().allocate(BYTES, BYTES).address();
        NativeFile file;

        @Setup
        public void open() throws IOException, NativeException {
            Path path = Files.write(Files.createTempFile(Path.of("/dev/shm"), "pread", null), Rig.filled(BYTES, 1));
            file = NativeFile.open(path.toRealPath(), false, false);
            Files.delete(path);
        }

        @TearDown
        public void close() {
            file.close();
        }
    }

    @Benchmark
    public void readAtDepth1(Served target) {
        target.single.round();
    }

    @Benchmark
    @OperationsPerInvocation(DEPTH)
    public void readAtDepth32(Served target) {
        target.deep.round();
    }

    @Benchmark
    public long preadFromTmpfs(Tmpfs tmpfs) throws Throwable {
        return (long) Tmpfs.PREAD.invokeExact(tmpfs.file.fd(), tmpfs.buffer, (long) BYTES, 0L);
    }
}
