package io.nvmeof.core;

import static io.nvmeof.rig.Rig.filled;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.Fused;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.PduSocket;
import io.nvmeof.host.ReservationCmds;
import io.nvmeof.nvme.Status;
import io.nvmeof.reservation.ReservationType;
import io.nvmeof.rig.LiveRig;
import io.nvmeof.rig.LiveRigTest;
import io.nvmeof.rig.Rig;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Fences, removal and preemption where reactors really run at once, on a disk that takes its time. */
class RealThreadsTest extends LiveRigTest {
    private static final int ROUNDS = 60;
    private static final int DEPTH = 16;
    private static final HostIdentity OTHER = HostIdentity.named("other");
    private static final ReservationType EXCLUSIVE = ReservationType.WRITE_EXCLUSIVE;

    @BeforeEach
    void slowTheDisk() {
        store.lag();
    }

    private static Cmd write(long block, int value) {
        return Cmd.write(1, block, filled(512, value)).inCapsule();
    }

    /** Leaves writes of this value on their way to the first blocks, on both reactors. */
    private static List<HostQueue> startWriting(HostController controller, int value) {
        List<HostQueue> queues = List.of(controller.io(), controller.addIoQueue());
        IntStream.range(0, DEPTH).forEach(block -> queues.get(block % 2).submit(write(block, value)));
        return queues;
    }

    private void awaitIdleDisk() {
        LiveRig.await("the disk is idle", () -> store.inFlight() == 0);
    }

    @Test
    void aWriteOfAnEndedControllerNeverLandsOnItsSuccessors() {
        HostController next = rig.connect();
        List<HostQueue> retries = List.of(next.addIoQueue(), next.addIoQueue());
        for (int round = 1; round <= ROUNDS; round++) {
            int value = round;
            try (HostController old = rig.connect()) {
                List<HostQueue> queues = startWriting(old, 0xdd);
                var _ = rig.target.disconnect(rig.target.controllers().getLast().id());
                // As a host does, it sends again as soon as it sees the connections end.
                queues.forEach(
                        queue -> LiveRig.await("it ends", () -> !queue.wire().isConnected()));
            }
            List<Integer> ids = IntStream.range(0, DEPTH)
                    .mapToObj(block -> retries.get(value % 2).submit(write(block, value)))
                    .toList();
            assertThat(ids).allMatch(id -> retries.get(value % 2).await(id).status() == Status.SUCCESS);
            awaitIdleDisk();

            assertThat(next.io().ok(Cmd.read(1, 0, DEPTH * 512)).bytes()).containsOnly(value);
        }
    }

    @Test
    void aHeldWriteOfAClosedConnectionKeepsTheOtherReactorsWriteBack() {
        HostQueue old = rig.connect().io();
        HostQueue next = rig.connect().io();
        store.hold(true);
        old.submit(write(0, 0xdd));
        LiveRig.await("it is in the disk", () -> store.held() == 1);
        store.hold(false);
        old.close();
        LiveRig.await("its queue is gone", () -> rig.queueCount() == 3);

        int again = next.submit(write(0, 1));
        next.ok(write(1, 1));
        assertThat(next.isAnswered(again)).isFalse();
        store.release();

        assertThat(next.await(again).status()).isZero();
        assertThat(next.ok(Cmd.read(1, 0, 512)).bytes()).containsOnly(1);
    }

    @Test
    void nothingIsInAStoreOrEntersItOnceItsNamespaceHasRetired() {
        for (int round = 0; round < ROUNDS; round++) {
            Namespace served = rig.namespace(1, store);
            rig.serve(served);
            try (HostController controller = rig.connect()) {
                List<HostQueue> queues = startWriting(controller, 1);
                served.retire().join();

                assertThat(store.inFlight()).isZero();
                assertThat(queues).allMatch(queue -> queue.status(write(0, 2)) != Status.SUCCESS);
                assertThat(store.inFlight()).isZero();
            }
        }
    }

    @Test
    void noWriteOfARevokedHostIsOnItsWayOnceTheChangeIsAnswered() {
        for (int round = 0; round < ROUNDS; round++) {
            rig.serve(namespace);
            try (HostController revoked = rig.connect(OTHER, PduSocket.Terms.PLAIN)) {
                startWriting(revoked, 1);
                rig.apply(Rig.subsystem(Rig.NQN, Set.of(Rig.HOST.nqn()), null, namespace));
                rig.target.lastRevocation().join();

                assertThat(store.inFlight()).isZero();
            }
        }
    }

    @Test
    void noWriteOfAPreemptedHostLandsAfterThePreemptionIsAnswered() {
        HostQueue winner = rig.connect().io();
        winner.ok(ReservationCmds.register(1));
        for (int round = 1; round <= ROUNDS; round++) {
            try (HostController loser = rig.connect(OTHER, PduSocket.Terms.PLAIN)) {
                loser.io().ok(ReservationCmds.register(2));
                loser.io().ok(ReservationCmds.acquire(2, EXCLUSIVE));
                List<HostQueue> queues = startWriting(loser, 0xdd);
                winner.ok(ReservationCmds.preemptAndAbort(1, 2, EXCLUSIVE));

                assertThat(store.inFlight()).isZero();
                winner.ok(Cmd.write(1, 0, filled(DEPTH * 512, round)));
                assertThat(queues).allMatch(queue -> queue.status(write(0, 0xdd)) == Status.RESERVATION_CONFLICT);
                assertThat(winner.ok(Cmd.read(1, 0, DEPTH * 512)).bytes()).containsOnly(round);
            }
            winner.ok(ReservationCmds.release(1, EXCLUSIVE));
        }
    }

    @Test
    void fusedCommandsOfSeveralHostsLoseNoIncrement() {
        List<HostQueue> queues =
                Stream.generate(() -> rig.connect().io()).limit(4).toList();

        Fused.Race race = Fused.race(queues, ROUNDS);

        assertThat(race.counter()).isEqualTo(race.won());
        assertThat(race.lost()).isPositive();
    }
}
