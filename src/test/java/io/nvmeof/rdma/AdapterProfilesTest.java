package io.nvmeof.rdma;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.AdapterProfile;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.Rig;
import io.nvmeof.sys.Errno;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The life of a connection on each imitated adapter. The rig checks, as it closes, that nothing is left. */
class AdapterProfilesTest {
    private final Random random = new Random(13);
    private Rig rig;
    private GatedStore disk;

    private void serveOn(AdapterProfile profile) {
        rig = new Rig(profile);
        disk = rig.newStore();
        rig.serve(rig.namespace(1, disk));
    }

    @AfterEach
    void leaveNothingBehind() {
        rig.close();
    }

    @ParameterizedTest
    @EnumSource
    void aHostConnectsWithManyQueues(AdapterProfile profile) {
        serveOn(profile);
        HostController controller = rig.connect();
        List<HostQueue> queues =
                Stream.generate(controller::addIoQueue).limit(40).toList();

        assertThat(queues).allMatch(queue -> queue.status(Cmd.read(1, 0, 512)) == 0);
    }

    @ParameterizedTest
    @EnumSource
    void whatIsWrittenIsReadBackAtEverySize(AdapterProfile profile) {
        serveOn(profile);
        HostQueue io = rig.connect().io();
        for (int bytes = 512; bytes <= TargetLimits.MAX_TRANSFER_BYTES; bytes *= 2) {
            verify(io, bytes);
        }
        // Twice round the receives, each of which has a place of its own for its data.
        for (int i = 0; i < 2 * HostQueue.ENTRIES; i++) {
            byte[] data = randomBytes(512 << i % 4);
            io.ok(Cmd.write(1, i, data).inCapsule());
            assertHolds(io, i, data);
        }
    }

    @ParameterizedTest
    @EnumSource
    void queuesEndUnderLoadWhileOthersGoOn(AdapterProfile profile) {
        serveOn(profile);
        HostController bystander = rig.connect();
        List<HostQueue> onEachReactor = List.of(bystander.addIoQueue(), bystander.addIoQueue());
        for (int round = 0; round < 40; round++) {
            HostController leaving = rig.connect();
            HostQueue io = leaving.io();
            load(io);
            switch (round % 3) {
                case 0 -> io.close();
                case 1 -> leaving.admin().close();
                default -> Rig.wireOf(io).pair().fail();
            }
            disk.release();
            leaving.close();

            assertThat(rig.queues.connected(TransportType.RDMA)).isEqualTo(3);
            assertThat(rig.usedBufferBytes()).isZero();
            onEachReactor.forEach(queue -> verify(queue, 8192));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aDeviceThatFlushesNothingIsRemovedUnderLoadWithoutWaiting(AdapterProfile profile) {
        serveOn(profile);
        HostController controller = rig.connect();
        List<HostQueue> queues =
                Stream.generate(controller::addIoQueue).limit(4).toList();
        queues.forEach(this::load);
        rig.verbs.flushes(false);
        queues.getFirst().close();

        rig.removeDevice();

        assertThat(rig.verbs.liveObjects()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedPostIsToldInWords(AdapterProfile profile) {
        serveOn(profile);
        HostQueue io = rig.connect().io();
        Rig.wireOf(io).pair().refuseSendAfter(0);

        io.submit(Cmd.flush(1));
        rig.settle();

        assertThat(Rig.wireOf(io).closeReason()).isEqualTo("the adapter refused work: " + Errno.describe(Errno.ENOMEM));
        assertThat(Rig.wireOf(io).pair().isDestroyed()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void aPollThatLosesCompletionsLeavesNoCommandHanging(AdapterProfile profile) {
        serveOn(profile);
        HostQueue io = rig.connect().io();
        rig.settle();
        rig.verbs.failNextPoll();

        io.submit(Cmd.write(1, 0, filled(512, 1)));

        assertThat(io.wire().isConnected()).isFalse();
        assertThat(rig.faults).containsExactly("a poll of its completions failed with -2");
        assertThat(rig.verbs.liveObjects()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aKeyIsInvalidatedOnlyWhereThatWorks(AdapterProfile profile) {
        serveOn(profile);
        HostQueue io = rig.connect().io();

        io.ok(Cmd.read(1, 0, 512));

        assertThat(Rig.wireOf(io).pair().invalidations())
                .isEqualTo(profile.has(AdapterProfile.Quirk.BROKEN_INVALIDATION) ? 0 : 1);
    }

    /** Leaves commands at every stage: unread, waiting for their data, in the store, and with a response on its way. */
    private void load(HostQueue io) {
        for (int step = 6 + random.nextInt(14); step > 0; step--) {
            int bytes = 512 << random.nextInt(9);
            switch (random.nextInt(8)) {
                case 0, 1 -> io.submit(Cmd.read(1, 4096, bytes));
                case 2 -> io.submit(Cmd.write(1, 4096, new byte[bytes]));
                case 3 -> io.submit(Cmd.write(1, 4096, new byte[512]).inCapsule());
                case 4 -> Rig.wireOf(io).pair().stall(random.nextBoolean());
                case 5 -> disk.hang(true);
                default -> rig.turn();
            }
        }
    }

    private void verify(HostQueue io, int bytes) {
        byte[] data = randomBytes(bytes);
        io.ok(Cmd.write(1, 0, data));
        assertHolds(io, 0, data);
    }

    private static void assertHolds(HostQueue io, int block, byte[] data) {
        assertThat(Arrays.mismatch(io.ok(Cmd.read(1, block, data.length)).bytes(), data))
                .isNegative();
    }

    private byte[] randomBytes(int count) {
        byte[] data = new byte[count];
        random.nextBytes(data);
        return data;
    }
}
