package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.Fused;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.ReservationCmds;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import io.nvmeof.sys.Errno;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compare, alone and fused with a Write. */
class CompareTest extends RigTest {
    private static final byte[] ZEROS = new byte[512];
    private static final byte[] ONES = Rig.filled(512, 1);
    private static final byte[] TWOS = Rig.filled(512, 2);

    private HostController host;
    private HostQueue io;

    @BeforeEach
    void connect() {
        host = rig.connect();
        io = host.io();
    }

    private byte[] block(long number) {
        return io.ok(Cmd.read(1, number, 512)).bytes();
    }

    @ParameterizedTest
    @ValueSource(ints = {512, 40_960, 1 << 20})
    void compareNoticesTheLastByte(int bytes) {
        byte[] data = Rig.filled(bytes, 7);
        io.ok(Cmd.write(1, 3, data));
        assertThat(io.status(Fused.compare(1, 3, data))).isZero();
        data[bytes - 1]++;
        assertThat(io.status(Fused.compare(1, 3, data))).isEqualTo(Status.COMPARE_FAILURE);
    }

    @Test
    void moreComparesThanBuffersAllFinish() {
        store.hang(true);
        List<Integer> ids = IntStream.range(0, 24)
                .mapToObj(_ -> io.submit(Fused.compare(1, 0, new byte[160 << 10])))
                .toList();
        rig.settle();
        store.release();
        assertThat(ids).allMatch(id -> io.await(id).status() == 0);
    }

    @Test
    void theWriteHappensOnlyAfterAMatch() {
        assertThat(Fused.swap(io, 5, ZEROS, ONES).await()).containsExactly(0, 0);
        assertThat(Fused.swap(io, 5, ZEROS, TWOS).await())
                .containsExactly(Status.COMPARE_FAILURE, Status.ABORTED_FAILED_FUSED);
        assertThat(block(5)).isEqualTo(ONES);

        // The Write has its data before the Compare.
        assertThat(Fused.submit(
                                io,
                                Fused.compare(1, 5, ONES),
                                Cmd.write(1, 5, TWOS).inCapsule().forceUnitAccess())
                        .await())
                .containsExactly(0, 0);
        assertThat(store.history().getLast()).isEqualTo("WRITE durable");
        assertThat(block(5)).isEqualTo(TWOS);
    }

    @Test
    void racingIncrementsLoseNoUpdate() {
        Fused.Race race =
                Fused.race(List.of(io, host.addIoQueue(), rig.connect().io(), host.addIoQueue()), 100);
        assertThat(race.counter()).isEqualTo(race.won());
        assertThat(race.lost()).isPositive();
    }

    @Test
    void itWaitsForAnEarlierWriteAndHoldsBackALaterOne() {
        HostQueue other = host.addIoQueue();
        store.hang(true);
        int earlier = other.submit(Cmd.write(1, 4, Rig.filled(1024, 1)));
        rig.settle();
        Fused pair = Fused.swap(io, 5, ONES, TWOS);
        rig.settle();
        int later = other.submit(Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 0, 8));
        other.submit(Cmd.write(1, 6, ONES));
        rig.settle();
        assertThat(store.history()).containsExactly("WRITE", "WRITE");

        store.release();
        assertThat(pair.await()).containsExactly(0, 0);
        assertThat(List.of(other.await(earlier).status(), other.await(later).status()))
                .containsOnly(0);
        assertThat(store.history()).containsExactly("WRITE", "WRITE", "READ", "WRITE", "ZERO");
    }

    @Test
    void aBrokenPairWritesNothing() {
        assertThat(io.status(Fused.second(Cmd.write(1, 0, ONES)))).isEqualTo(Status.ABORTED_MISSING_FUSED);
        assertThat(io.status(Fused.first(Cmd.write(1, 0, ONES)))).isEqualTo(Status.INVALID_FIELD);

        int overtaken = io.submit(Fused.first(Fused.compare(1, 0, ZEROS)));
        io.ok(Cmd.flush(1));
        assertThat(io.await(overtaken).status()).isEqualTo(Status.ABORTED_MISSING_FUSED);

        assertThat(Fused.submit(io, Fused.compare(1, 0, ZEROS), Cmd.write(1, 1, ONES))
                        .await())
                .containsOnly(Status.INVALID_FIELD);
        assertThat(Fused.submit(io, Fused.compare(1, -1, ZEROS), Cmd.write(1, 0, ONES))
                        .await())
                .containsExactly(Status.LBA_OUT_OF_RANGE, Status.ABORTED_FAILED_FUSED);
        assertThat(Fused.swap(io, 0, new byte[1024], new byte[1024]).await())
                .containsExactly(Status.ABORTED_FAILED_FUSED, Status.ATOMIC_WRITE_UNIT_EXCEEDED);

        int alone = io.submit(Fused.first(Fused.compare(1, 0, ZEROS)));
        rig.pass(FusedPair.DEADLINE.plusSeconds(1));
        assertThat(io.await(alone).status()).isEqualTo(Status.ABORTED_MISSING_FUSED);
        assertThat(io.status(Fused.second(Cmd.write(1, 0, ONES)))).isEqualTo(Status.ABORTED_MISSING_FUSED);

        assertThat(store.history()).containsExactly("FLUSH");
    }

    @Test
    void aFailedReadFailsBoth() {
        store.failWith(Errno.EIO);
        assertThat(Fused.swap(io, 0, ZEROS, ONES).await()).containsOnly(Status.UNRECOVERED_READ_ERROR);
        store.failWith(0);
        assertThat(Fused.swap(io, 0, ZEROS, ONES).await()).containsOnly(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8})
    void aDisconnectAtAnyStageLeavesTheBlockUnlocked(int turns) {
        HostController leaving = rig.connect();
        HostQueue queue = leaving.io();
        store.hang(turns % 2 == 0);
        Fused.swap(queue, 0, ZEROS, ONES);
        IntStream.range(0, turns).forEach(_ -> rig.turn());
        leaving.close();
        rig.settle();
        store.release();

        assertThat(Fused.swap(io, 0, block(0), TWOS).await()).containsOnly(0);
    }

    @Test
    void aSharedNamespaceOffersNeitherFusedCommandsNorReservations() {
        assertThat(host.admin().ok(Cmd.identify(1, 0)).data().u16(522)).isEqualTo(1);
        rig.serve(rig.namespace(Rig.spec(1, false, true), store, new Reservations(ReservationState.NONE, null)));

        assertThat(host.admin().ok(Cmd.identify(1, 0)).data().u16(522)).isZero();
        assertThat(host.admin().ok(Cmd.identify(0, 1)).data().u8(31)).isZero();
        assertThat(Fused.swap(io, 0, ZEROS, ONES).await())
                .containsExactly(Status.ABORTED_FAILED_FUSED, Status.INVALID_FIELD);
        assertThat(io.status(ReservationCmds.register(1))).isEqualTo(Status.INVALID_OPCODE);
        assertThat(io.status(Fused.compare(1, 0, ZEROS))).isZero();
    }
}
