package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.catalog.KnownDisks;
import io.nvmeof.core.namespace.Namespace;
import io.nvmeof.core.namespace.NamespaceDefinition;
import io.nvmeof.core.namespace.Naming;
import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.host.ReservationCmds;
import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.rig.GatedStore;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A namespace id that comes to name another disk. */
class ReplacedDisksTest extends RigTest {
    private static final Cmd WRITE = Cmd.write(1, 0, Rig.filled(512, 1));
    private static final Cmd LIST = Cmd.identify(Opcodes.Identify.ACTIVE_NAMESPACES, 0);
    private static final Cmd CHANGES = Cmd.log(Opcodes.Log.CHANGED_NAMESPACES, 0, 4096);

    private final GatedStore newStore = rig.newStore();

    private static Namespace disk(Rig on, GatedStore over, int uuid, int nguid, int eui64, int blockBytes) {
        return on.namespace(
                new NamespaceDefinition(
                        Rig.NQN,
                        1,
                        new UUID(1, uuid),
                        new UUID(2, nguid),
                        eui64,
                        blockBytes,
                        false,
                        false,
                        Rig.DISK_BYTES),
                over,
                new Reservations(ReservationState.NONE, _ -> CompletableFuture.completedFuture(null)));
    }

    private void replace() {
        rig.serve(disk(rig, newStore, 9, 9, 9, 512));
    }

    /** As Linux connects: I/O queues, then events, and nothing identified yet. */
    private static HostController linux(Rig to, String address) {
        var host = new HostController(
                (id, entries) -> {
                    try {
                        return to.request(HostQueue.privateData(id, entries), address);
                    } catch (Exception refused) {
                        throw new AssertionError(refused);
                    }
                },
                Rig.HOST,
                Rig.NQN);
        host.io();
        host.admin().ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.NAMESPACES_CHANGED.mask()));
        return host;
    }

    private HostController linux() {
        return linux(rig, "192.0.2.2");
    }

    /** Waits for an event, scans as Linux then does, and returns the first active id, or 0. */
    private static int scan(HostController host) {
        assertThat(host.admin().call(Cmd.asyncEvent()).result()).isEqualTo(Notice.NAMESPACES_CHANGED.result());
        host.admin().ok(CHANGES);
        return host.admin().ok(LIST).data().u32(0);
    }

    private static void learn(HostController host) {
        assertThat(scan(host)).isZero();
        assertThat(scan(host)).isEqualTo(1);
    }

    @Test
    void aHostThatWasAwayGetsTheNewDiskOnlyAfterAWholeScanWithoutIt() {
        linux().close();
        replace();
        HostController host = linux();

        List<Cmd> commands = List.of(
                WRITE,
                Cmd.read(1, 0, 512),
                Cmd.flush(1),
                Cmd.discard(1, 0, 1),
                Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 0, 1),
                ReservationCmds.register(1));
        assertThat(commands).map(host.io()::status).containsOnly(Status.INVALID_NAMESPACE);
        for (int repeated = 0; repeated < 3; repeated++) {
            host.admin().ok(LIST);
            host.admin().call(Cmd.identify(Opcodes.Identify.NAMESPACE_DESCRIPTORS, 1));
            assertThat(host.admin()
                            .ok(Cmd.identify(Opcodes.Identify.NAMESPACE, 1))
                            .bytes())
                    .containsOnly(0);
        }
        assertThat(scan(host)).isZero();
        assertThat(commands).map(host.io()::status).containsOnly(Status.INVALID_NAMESPACE);
        assertThat(newStore.history()).isEmpty();

        assertThat(scan(host)).isEqualTo(1);
        host.io().ok(WRITE);
        assertThat(linux().io().status(WRITE)).as("after a reconnect").isZero();
    }

    @ParameterizedTest
    @CsvSource({"9,1,1,512", "1,9,1,512", "1,1,9,512", "1,1,1,4096"})
    void anyPartOfTheIdentityMakesAnotherDiskForAConnectedHost(int uuid, int nguid, int eui64, int blockBytes) {
        HostController host = linux();
        Cmd write = Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 0, 1);
        rig.serve(disk(rig, newStore, uuid, nguid, eui64, blockBytes));

        assertThat(host.io().status(write)).isEqualTo(Status.INVALID_NAMESPACE);
        learn(host);
        assertThat(host.io().status(write)).isZero();
    }

    @Test
    void aScanThatBeganBeforeTheNewDiskCameDoesNotCount() {
        HostController host = linux();
        rig.serve();
        assertThat(scan(host)).isZero();
        replace();

        assertThat(host.admin().ok(LIST).data().u32(0)).isZero();
        assertThat(host.io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
        learn(host);
    }

    @Test
    void aReconnectInTheMiddleBeginsAgain() {
        HostController host = linux();
        replace();
        assertThat(scan(host)).isZero();
        host.close();

        HostController again = linux();
        assertThat(again.io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
        learn(again);
    }

    @Test
    void theSameDiskMadeAgainNeedsNoScan() {
        linux().close();
        replace();
        rig.apply();
        rig.serve(rig.namespace(1, store));

        assertThat(linux().io().status(WRITE)).isZero();
    }

    @Test
    void theFirstDiskIsANewOneToAHostThatHasLearntOfTheSecond() {
        HostController host = linux();
        replace();
        learn(host);
        host.close();
        rig.serve(rig.namespace(1, store));

        assertThat(linux().io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
    }

    @Test
    void aSubsystemThatIsMadeAgainHasTheSameIds() {
        linux();
        rig.apply();
        replace();

        assertThat(linux().io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
    }

    @Test
    void eachPathLearnsForItselfAndTheLastHasTheOthersLookAgain() {
        HostController first = linux();
        linux(rig, "192.0.2.3").close();
        replace();
        learn(first);
        scan(first);
        int event = first.admin().submit(Cmd.asyncEvent());

        HostController second = linux(rig, "192.0.2.3");
        assertThat(second.io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
        assertThat(first.admin().tryAwait(event)).isEmpty();
        learn(second);
        assertThat(first.admin().tryAwait(event)).isPresent();
    }

    @Test
    void aHostKeepsWhatItKnowsWhenItsAddressChanges() {
        linux().close();
        replace();
        HostController moved = linux(rig, "192.0.2.3");
        assertThat(moved.io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
        learn(moved);

        assertThat(linux(rig, "192.0.2.4").io().status(WRITE)).isZero();
    }

    @Test
    void aHostThatWasNeverHereMayComeFromAnotherTargetWithTheNewDisk() {
        rig.connect(HostIdentity.named("other"), Rig.NQN);
        replace();

        assertThat(linux().io().status(WRITE)).isZero();
        assertThat(linux(rig, "192.0.2.3").io().status(WRITE)).isZero();
    }

    @Test
    void withNoRecordOfHostsAnyMayHaveTheOldDisk() {
        rig.target.knownDisks().assumeAnyHostHasThem();
        replace();

        learn(linux());
        assertThat(linux(rig, "192.0.2.3").io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
    }

    @Test
    void aHostThatIdentifiesBeforeItOpensAQueueNeedsToOnlyOnce() {
        linux().close();
        replace();
        HostController spdk = rig.connect();
        spdk.admin().ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.NAMESPACES_CHANGED.mask()));

        assertThat(spdk.admin().ok(LIST).data().u32(0)).isEqualTo(1);
        assertThat(spdk.io().status(WRITE)).isZero();
    }

    @Test
    void aHostThatTakesNoEventsNeedsToIdentifyOnlyOnce() {
        HostController host = rig.connect();
        replace();

        assertThat(host.io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
        assertThat(host.admin()
                        .ok(Cmd.identify(Opcodes.Identify.NAMESPACE, 1))
                        .data()
                        .u64(0))
                .isPositive();
        assertThat(host.io().status(WRITE)).isZero();
    }

    @Test
    void aRestartForgetsNeitherWhoHasLearntNorWhoHasNot() {
        HostController host = linux();
        linux(rig, "192.0.2.3").close();
        replace();
        learn(host);

        try (var restarted = new Rig()) {
            restarted.target.knownDisks().restore(rig.target.knownDisks().snapshot(), () -> {});
            restarted.serve(disk(restarted, restarted.newStore(), 9, 9, 9, 512));

            assertThat(linux(restarted, "192.0.2.2").io().status(WRITE)).isZero();
            assertThat(linux(restarted, "192.0.2.3").io().status(WRITE)).isEqualTo(Status.INVALID_NAMESPACE);
        }
    }

    @Test
    void theIdsThatWereUsedLongestAgoAreForgotten() {
        var known = new KnownDisks();
        var path = new KnownDisks.Path(-1, -2);
        for (int id = 0; id <= KnownDisks.MAX_ENTRIES; id++) {
            known.served(new Naming(id, 7));
            known.served(new Naming(0, 7));
        }

        assertThat(known.snapshot().ids()).hasSize(2 * KnownDisks.MAX_ENTRIES);
        assertThat(known.mayMistake(path, new Naming(0, 8))).isTrue();
        assertThat(known.mayMistake(path, new Naming(1, 8))).isFalse();
    }
}
