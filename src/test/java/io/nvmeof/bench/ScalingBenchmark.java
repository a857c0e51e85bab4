package io.nvmeof.bench;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.rig.CommandLoop;
import io.nvmeof.rig.Rig;
import io.nvmeof.storage.Storage;
import io.nvmeof.sys.Clock;
import io.nvmeof.transport.QueueLimits;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** Reads of 4 KiB at depth 32 on one namespace, through one reactor and through two, each on a thread of its own. */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(3)
public class ScalingBenchmark {
    private static final int DEPTH = 32;

    /** A target with one queue on each of two reactors. */
    @State(Scope.Benchmark)
    public static class Served {
        final Queue<CommandLoop> loops = new ConcurrentLinkedQueue<>();

        @Setup
        public void connect() {
            var rig = new Rig(false, QueueLimits.DEFAULT, 2, Clock.SYSTEM);
            rig.serve(rig.namespace(1, Storage.openNull(Rig.DISK_BYTES)));
            HostController controller = rig.connect();
            for (HostQueue queue : List.of(controller.addIoQueue(), controller.addIoQueue())) {
                loops.add(new CommandLoop(rig, queue, Cmd.read(1, 0, 4096), DEPTH));
            }
            // As in a target that has run for a while, where the collector has packed the objects of all reactors
            // together.
            System.gc();
        }
    }

    /** The reactor that a thread turns. */
    @State(Scope.Thread)
    public static class Own {
        CommandLoop loop;

        @Setup
        public void take(Served target) {
            loop = target.loops.remove();
        }
    }

    @Benchmark
    @OperationsPerInvocation(DEPTH)
    public void oneReactor(Own own) {
        own.loop.round();
    }

    @Benchmark
    @Threads(2)
    @OperationsPerInvocation(DEPTH)
    public void twoReactors(Own own) {
        own.loop.round();
    }
}
