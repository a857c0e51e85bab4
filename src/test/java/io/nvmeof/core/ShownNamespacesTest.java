package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.AnaState;
import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** ANA, and namespaces that only some hosts see. */
class ShownNamespacesTest extends RigTest {
    private final Namespace second = rig.namespace(2, rig.newStore());

    private void serve(Map<Integer, AnaState> states, int secondGroup, Set<String> secondHosts) {
        var members = List.of(
                new Namespaces.Member(namespace, 1, null, null),
                new Namespaces.Member(second, secondGroup, secondHosts, null));
        rig.apply(states, Rig.subsystem(Map.of(), new Namespaces(members)));
    }

    /** Each group as its id, its state and its namespaces. */
    private static List<List<Integer>> groups(HostQueue admin) {
        Struct log = admin.ok(Cmd.log(Opcodes.Log.ANA, 0, 4096)).data();
        var groups = new ArrayList<List<Integer>>();
        for (int at = 16; groups.size() < log.u16(8); at += 32 + 4 * log.u32(at + 4)) {
            var group = new ArrayList<>(List.of(log.u32(at), log.u8(at + 16)));
            for (int i = 0; i < log.u32(at + 4); i++) {
                group.add(log.u32(at + 32 + 4 * i));
            }
            groups.add(group);
        }
        return groups;
    }

    @Test
    void anInaccessibleGroupAnswersWithAPathStatus() {
        serve(Map.of(1, AnaState.NON_OPTIMIZED, 128, AnaState.INACCESSIBLE), 128, null);
        HostController host = rig.connect();

        assertThat(groups(host.admin())).containsExactly(List.of(1, 2, 1), List.of(128, 3, 2));
        assertThat(host.io().status(Cmd.read(1, 0, 512))).isZero();
        assertThat(host.io().status(Cmd.read(2, 0, 512))).isEqualTo(0x302);
        assertThat(host.io().status(Cmd.flush(2))).isEqualTo(0x302);
        assertThat(host.admin().ok(Cmd.identify(0, 2)).data().u32(92)).isEqualTo(128);
    }

    @Test
    void aChangeInTheMiddleOfReadingTheLogIsAnnouncedAgain() {
        serve(Map.of(), 2, null);
        HostQueue admin = rig.connect().admin();
        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.ANA_CHANGED.mask()));
        int first = admin.submit(Cmd.asyncEvent());
        serve(Map.of(3, AnaState.INACCESSIBLE), 2, null);
        assertThat(admin.tryAwait(first)).as("for a group with no namespace").isEmpty();

        serve(Map.of(2, AnaState.INACCESSIBLE), 2, null);
        assertThat(admin.await(first).result()).isEqualTo(0x0c_0302);
        int next = admin.submit(Cmd.asyncEvent());
        admin.ok(Cmd.log(Opcodes.Log.ANA, 0, 4096).bit(10, 15));
        serve(Map.of(), 2, null);
        assertThat(admin.tryAwait(next)).as("while masked").isEmpty();
        admin.ok(Cmd.log(Opcodes.Log.ANA, 4096, 4096));

        assertThat(admin.await(next).result()).isEqualTo(0x0c_0302);
    }

    @Test
    void aChangeBeforeEventsAreEnabledIsNotLost() {
        serve(Map.of(1, AnaState.INACCESSIBLE), 2, null);
        HostQueue admin = rig.connect().admin();
        groups(admin);
        serve(Map.of(), 2, null);

        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.ANA_CHANGED.mask()));
        assertThat(admin.call(Cmd.asyncEvent()).result()).isEqualTo(0x0c_0302);
    }

    @Test
    void aTargetThatLosesASharedBackendSendsHostsToTheOther() {
        Namespace shared =
                rig.namespace(Rig.spec(1, false, true), store, new Reservations(ReservationState.NONE, null));
        rig.serve(shared);
        HostController host = rig.connect();

        store.lose();
        shared.withhold();
        rig.settle();
        assertThat(host.io().status(Cmd.read(1, 0, 512))).isEqualTo(Status.ANA_INACCESSIBLE);
        assertThat(groups(host.admin())).containsExactly(List.of(1, 3, 1));
        rig.serve(shared, second);
        assertThat(host.io().status(Cmd.read(2, 0, 512)))
                .as("a neighbour in its group")
                .isZero();
    }

    @Test
    void aCommandCaughtByARemadeNamespaceIsRetried() {
        HostQueue io = rig.connect().io();
        Rig.wireOf(io).pair().stall(true);
        int waiting = io.submit(Cmd.write(1, 0, new byte[512]));
        rig.settle();
        rig.serve(rig.namespace(1, store));
        rig.await(namespace.retire());
        Rig.wireOf(io).pair().stall(false);

        assertThat(io.await(waiting).status()).isEqualTo(Status.NAMESPACE_NOT_READY);
    }

    @Test
    void aWriteThatWasHeldBackNeverLandsAfterItsRepetition() {
        HostQueue silent = rig.connect().io();
        HostQueue io = rig.connect().io();
        store.hang(true);
        io.submit(Cmd.discard(1, 0, 1, 9, 1));
        rig.pass(Duration.ofSeconds(1));
        store.hang(false);
        silent.submit(Cmd.write(1, 5, Rig.filled(512, 1)));
        rig.pass(Duration.ofSeconds(1));
        int newer = io.submit(Cmd.write(1, 5, Rig.filled(512, 2)));
        rig.pass(Duration.ofSeconds(1));
        store.release();

        assertThat(io.await(newer).status()).isZero();
        rig.settle();
        assertThat(io.ok(Cmd.read(1, 5, 512)).bytes()).containsOnly(2);
    }

    @Test
    void aHiddenNamespaceShowsNowhere() {
        serve(Map.of(), 2, Set.of("another"));
        HostController host = rig.connect();

        assertThat(host.admin().ok(Cmd.identify(2, 0)).data().u64(0)).isEqualTo(1);
        assertThat(host.admin().ok(Cmd.identify(0, 2)).bytes()).containsOnly(0);
        assertThat(host.admin().status(Cmd.identify(3, 2))).isEqualTo(Status.INVALID_NAMESPACE);
        assertThat(host.admin().status(Cmd.log(Opcodes.Log.SMART, 0, 512).dword(1, 2)))
                .isEqualTo(Status.INVALID_NAMESPACE);
        assertThat(groups(host.admin())).containsExactly(List.of(1, 1, 1));
        assertThat(host.io().status(Cmd.read(2, 0, 512))).isEqualTo(Status.INVALID_NAMESPACE);

        serve(Map.of(), 2, Set.of(Rig.HOST.nqn()));
        assertThat(host.admin()
                        .ok(Cmd.log(Opcodes.Log.CHANGED_NAMESPACES, 0, 8))
                        .data()
                        .u64(0))
                .isEqualTo(2);
        assertThat(host.io().status(Cmd.read(2, 0, 512))).isZero();
    }

    @Test
    void aWriteThatWaitsWhileItsNamespaceIsHiddenNeverRuns() {
        HostController gone = rig.connect();
        store.hang(true);
        gone.io().submit(Cmd.write(1, 0, Rig.filled(512, 1)));
        rig.settle();
        gone.close();
        HostQueue io = rig.connect().io();
        int held = io.submit(Cmd.write(1, 0, Rig.filled(512, 2)));
        rig.settle();

        rig.apply(
                Rig.subsystem(Map.of(), new Namespaces(List.of(new Namespaces.Member(namespace, 1, Set.of(), null)))));
        store.release();

        assertThat(io.await(held).status()).isEqualTo(Status.INVALID_NAMESPACE);
        assertThat(store.history()).containsExactly("WRITE");
    }
}
