package io.nvmeof.rdma;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigWire;
import io.nvmeof.sys.Memory;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How many commands of 1 MiB one host gets into a disk, with a pool of the default size. */
class LargeCommandsTest {
    private static final int BYTES = TargetLimits.MAX_TRANSFER_BYTES;
    private static final int ENTRIES = 64;
    private static final Duration A_TICK = Duration.ofNanos(Reactor.TICK_NANOS);

    private Rig rig;
    private GatedStore slow;
    private HostController controller;

    private void start(boolean iwarp) {
        rig = Rig.withAmplePool(iwarp);
        slow = rig.newStore();
        rig.serve(rig.namespace(1, slow), rig.namespace(2, rig.newStore()));
        controller = rig.connect();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    /** Has commands wait for buffers until the reactor's next tick. */
    private HostQueue busyQueue() {
        HostQueue queue = controller.addIoQueue(ENTRIES);
        hang(queue, 3);
        rig.pass(A_TICK);
        finish(queue, 3);
        return queue;
    }

    /** They all read to one place, as the test host has no room for so many. */
    private void hang(HostQueue queue, int commands) {
        slow.hang(true);
        RigWire wire = Rig.wireOf(queue);
        for (int i = 0; i < commands; i++) {
            wire.send(wire.memory(), Cmd.read(1, 0, BYTES).encode(0, wire.memory(), wire.memory() + 8192, wire.key()));
        }
        rig.settle();
    }

    private void finish(HostQueue queue, int commands) {
        slow.release();
        rig.settle();
        assertThat(LongStream.generate(queue.wire()::poll).takeWhile(response -> response != 0))
                .hasSize(commands)
                .allMatch(response -> Memory.getShort(response + 14) == 0);
    }

    private int depthOf(HostQueue queue) {
        hang(queue, 40);
        int depth = slow.waiting();
        finish(queue, 40);
        return depth;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneQueueGets32IntoADiskThatThenHoldsUpNoOther(boolean iwarp) {
        start(iwarp);
        HostQueue queue = busyQueue();
        hang(queue, 40);
        assertThat(slow.waiting()).isEqualTo(32);
        rig.pass(OwnBuffers.UNUSED_LOAN_TIME.multipliedBy(2));
        queue.ok(Cmd.write(2, 0, Rig.filled(BYTES, 7)));
        assertThat(queue.ok(Cmd.read(2, 0, BYTES)).bytes()).isEqualTo(Rig.filled(BYTES, 7));
        finish(queue, 40);
    }

    @Test
    void iwarpQueuesBorrowNoMoreThanThePoolHasAndReturnWhatTheyDoNotUse() {
        start(true);
        List<HostQueue> queues = Stream.generate(this::busyQueue).limit(4).toList();
        assertThat(queues).map(this::depthOf).containsExactly(32, 32, 32, 1);
        rig.pass(OwnBuffers.UNUSED_LOAN_TIME.multipliedBy(2));
        assertThat(rig.transport.loans().availablePermits()).isEqualTo(3);
        assertThat(depthOf(busyQueue())).isEqualTo(32);
        assertThat(depthOf(queues.getFirst())).isOne();
    }

    @Test
    void aClosedQueueKeepsItsLoanUntilTheDiskHasLetGo() {
        start(true);
        HostQueue queue = busyQueue();
        hang(queue, 5);
        queue.close();
        assertThat(rig.transport.loans().availablePermits()).isEqualTo(2);
        slow.release();
        rig.settle();
        assertThat(rig.transport.loans().availablePermits()).isEqualTo(3);
    }

    @Test
    void aQueueThatCannotRegisterItsLoanServesOnWithout() {
        start(true);
        HostQueue queue = controller.addIoQueue(ENTRIES);
        rig.verbs.failCall(0);
        hang(queue, 3);
        rig.pass(A_TICK);
        finish(queue, 3);
        assertThat(depthOf(queue)).isOne();
        assertThat(rig.transport.loans().availablePermits()).isEqualTo(3);
    }
}
