package io.nvmeof.rdma;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.rig.AdapterProfile;
import io.nvmeof.rig.AdapterProfile.Quirk;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.MemoryQueuePair;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigWire;
import io.nvmeof.sys.NativeException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who holds what between a disconnect and the destroy, and what happens if the adapter never lets go. */
class DrainTest {
    private static final int BYTES = 32 << 10;

    private Rig rig;
    private GatedStore disk;

    private HostQueue connectOn(AdapterProfile profile) {
        rig = new Rig(profile);
        disk = rig.newStore();
        rig.serve(rig.namespace(1, disk));
        return rig.connect().io();
    }

    @AfterEach
    void leaveNothingBehind() {
        rig.close();
    }

    @Test
    void aBufferStaysWithTheAdapterUntilItsQueuePairIsDestroyed() {
        HostQueue io = connectOn(AdapterProfile.QEDR_ROCE);
        MemoryQueuePair pair = Rig.wireOf(io).pair();
        pair.stall(true);
        io.submit(Cmd.write(1, 0, filled(BYTES, 1)));
        io.submit(Cmd.read(1, 0, BYTES));
        rig.settle();
        rig.verbs.flushes(false);

        io.close();
        rig.pass(Drains.DEADLINE.dividedBy(2));
        assertThat(pair.isDestroyed()).isFalse();
        assertThat(rig.usedBufferBytes()).isEqualTo(2 * BYTES);

        rig.verbs.flushes(true);
        rig.settle();
        assertThat(pair.isDestroyed()).isTrue();
        assertThat(rig.usedBufferBytes()).isZero();
        assertThat(disk.history()).containsExactly("READ");
    }

    @Test
    void aDiskThatAnswersDuringTheDrainFreesNothingOfTheAdapters() {
        HostQueue io = connectOn(AdapterProfile.QEDR_ROCE);
        disk.hang(true);
        io.submit(Cmd.read(1, 0, BYTES));
        rig.settle();
        Rig.wireOf(io).pair().stall(true);
        io.submit(Cmd.write(1, 0, filled(BYTES, 1)));
        rig.settle();
        rig.verbs.flushes(false);
        io.close();

        disk.release();
        rig.settle();

        assertThat(rig.usedBufferBytes()).isEqualTo(2 * BYTES);
    }

    @Test
    void aHungDiskDoesNotHoldTheDrainUp() {
        HostQueue io = connectOn(AdapterProfile.QEDR_ROCE);
        disk.hang(true);
        io.submit(Cmd.write(1, 0, filled(BYTES, 1)));
        rig.settle();

        io.close();

        assertThat(Rig.wireOf(io).pair().isDestroyed()).isTrue();
        assertThat(rig.usedBufferBytes()).isEqualTo(BYTES);
    }

    @ParameterizedTest
    @EnumSource
    void workThatIsNeverFlushedCostsTheDeviceOnlyWhereADestroyIsUnsafe(AdapterProfile profile) {
        HostQueue io = connectOn(profile);
        HostQueue bystander = rig.connect().io();
        rig.verbs.flushes(false);

        io.close();
        rig.pass(Drains.DEADLINE.plusNanos(Reactor.TICK_NANOS));

        boolean unsafe = profile.has(Quirk.POLL_READS_FREED_QUEUE_PAIR);
        assertThat(Rig.wireOf(io).pair().isDestroyed()).isTrue();
        assertThat(rig.faults.isEmpty()).isEqualTo(!unsafe);
        assertThat(bystander.wire().isConnected()).isEqualTo(!unsafe);
    }

    @ParameterizedTest
    @EnumSource
    void aHostThatLeftBeforeTheAcceptHarmsNoOther(AdapterProfile profile)
            throws QueueRefusedException, NativeException {
        HostQueue bystander = connectOn(profile);
        RigWire abandoned = rig.requestWithoutAccept(HostQueue.privateData(0, 32), "192.0.2.3");

        abandoned.close();
        rig.pass(Drains.DEADLINE.plus(Duration.ofSeconds(1)));

        assertThat(abandoned.pair().isDestroyed()).isTrue();
        assertThat(bystander.status(Cmd.read(1, 0, 512))).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5})
    void whatWasTakenOfARefusedChainIsDrained(int taken) {
        HostQueue io = connectOn(AdapterProfile.QEDR_ROCE);
        MemoryQueuePair pair = Rig.wireOf(io).pair();
        pair.stall(true);
        pair.refuseSendAfter(taken);

        for (int i = 0; i < 2; i++) {
            io.submit(Cmd.write(1, 0, filled(BYTES, 1)));
            io.submit(Cmd.read(1, 0, BYTES));
        }
        rig.settle();

        assertThat(pair.isDestroyed()).isTrue();
        assertThat(rig.faults).isEmpty();
    }
}
