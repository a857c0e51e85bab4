package io.nvmeof.rdma;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import io.nvmeof.sys.NativeException;
import io.nvmeof.transport.QueueLimits;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rig itself checks, as it closes, that nothing is left and nothing was used after it was freed. */
class TeardownTest extends RigTest {
    @Test
    void aDeviceGoesWithoutWaitingForAHungDiskWhichKeepsItsBuffers() {
        HostQueue io = rig.connect().io();
        store.hang(true);
        io.submit(Cmd.write(1, 0, filled(32 << 10, 1)));
        io.submit(Cmd.write(1, 64, filled(4096, 2)).inCapsule());
        rig.settle();

        rig.removeDevice();
        assertThat(rig.verbs.liveObjects()).isZero();
        assertThat(rig.usedBufferBytes()).isEqualTo(32 << 10);

        // The in-capsule write reads from the queue's memory now, so that must still be mapped.
        store.release();
        assertThat(rig.usedBufferBytes()).isZero();
    }

    @Property(tries = 200, seed = "2")
    void aDisconnectAtAnyStageLeavesNothing(@ForAll long seed, @ForAll boolean iwarp) {
        var random = new Random(seed);
        try (var own = new Rig(iwarp, QueueLimits.DEFAULT)) {
            GatedStore disk = own.newStore();
            own.serve(own.namespace(1, disk));
            HostQueue good = own.connect().io();
            HostController leaving = own.connect();
            leaving.admin().submit(Cmd.asyncEvent());
            HostQueue io = leaving.io();
            for (int step = random.nextInt(14); step > 0; step--) {
                int bytes = 512 << random.nextInt(11);
                switch (random.nextInt(7)) {
                    case 0 -> io.submit(Cmd.read(1, 0, bytes));
                    case 1 -> io.submit(Cmd.write(1, 0, new byte[bytes]));
                    case 2 -> io.submit(Cmd.write(1, 0, new byte[512]).inCapsule());
                    case 3 -> Rig.wireOf(io).pair().stall(random.nextBoolean());
                    case 4 -> disk.hang(true);
                    default -> own.turn();
                }
            }
            (random.nextBoolean() ? io : leaving.admin()).close();
            disk.release();

            good.ok(Cmd.write(1, 0, filled(1 << 20, 9)));
            assertThat(Arrays.mismatch(good.ok(Cmd.read(1, 0, 1 << 20)).bytes(), filled(1 << 20, 9)))
                    .isNegative();
            own.settle();
            assertThat(own.usedBufferBytes()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 2", "true, 4"})
    void aFailureAtAnyStepOfSetUpLeavesNothing(boolean iwarp, int steps) {
        try (var own = new Rig(iwarp, QueueLimits.DEFAULT)) {
            long before = own.verbs.liveObjects();
            for (int step = 0; step < steps; step++) {
                own.verbs.failCall(step);
                assertThatThrownBy(() -> own.request(HostQueue.privateData(0, 32), "192.0.2.2"))
                        .isInstanceOf(NativeException.class);
                own.verbs.failCall(step);
                assertThatThrownBy(() -> own.transport.attach(2, "sim1", Runnable::run, own.faults::add))
                        .isInstanceOf(NativeException.class);
                assertThat(own.verbs.liveObjects()).isEqualTo(before);
            }
        }
    }

    @Test
    void manyQueuesSpreadOverMoreCompletionQueuesAndNoneOverflows() {
        HostController controller = rig.connect();
        List<HostQueue> queues = Stream.generate(controller::addIoQueue)
                .limit(TargetLimits.MAX_IO_QUEUES)
                .toList();

        assertThat(queues).allMatch(queue -> queue.status(Cmd.read(1, 0, 512)) == 0);
        controller.admin().close();
        assertThat(rig.queues.connected(TransportType.RDMA)).isZero();
    }
}
