package io.nvmeof.core;

import static io.nvmeof.host.ReservationCmds.acquire;
import static io.nvmeof.host.ReservationCmds.clear;
import static io.nvmeof.host.ReservationCmds.preemptAndAbort;
import static io.nvmeof.host.ReservationCmds.register;
import static io.nvmeof.host.ReservationCmds.registerPersistently;
import static io.nvmeof.host.ReservationCmds.release;
import static io.nvmeof.host.ReservationCmds.report;
import static io.nvmeof.reservation.ReservationType.WRITE_EXCLUSIVE;
import static io.nvmeof.reservation.ReservationType.WRITE_EXCLUSIVE_REGISTRANTS_ONLY;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.namespace.Reservations;
import io.nvmeof.events.EventType;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.Fused;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.reservation.ReservationType;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReservationsTest extends RigTest {
    private static final HostIdentity B = HostIdentity.named("b");
    private static final byte[] DATA = Rig.filled(512, 1);

    private HostController a;
    private HostController b;

    @BeforeEach
    void connect() {
        a = rig.connect();
        b = rig.connect(B, Rig.NQN);
    }

    @ParameterizedTest
    @CsvSource({"true,1", "false,0"})
    void aRegistrationWaitsWhileItIsDecidedWhetherTheNamespaceBecomesShared(boolean stillOffered, int keys) {
        assertThat(namespace.reservations().pauseIfUnused()).isTrue();
        int registration = a.io().submit(register(1));
        assertThat(a.io().tryAwait(registration)).isEmpty();
        b.io().ok(Cmd.write(1, 0, DATA));

        namespace.reservations().resume(stillOffered);
        assertThat(a.io().await(registration).status()).isEqualTo(stillOffered ? 0 : Status.INVALID_OPCODE);
        assertThat(namespace.reservations().state().keys()).hasSize(keys);
    }

    @Test
    void aRegistrationCountsWhileItIsBeingStored() {
        var saved = new CompletableFuture<Void>();
        var reservations = new Reservations(ReservationState.NONE, _ -> saved);
        rig.serve(rig.namespace(Rig.spec(1, false, false), store, reservations));
        int registration = a.io().submit(registerPersistently(1));
        rig.settle();

        assertThat(reservations.pauseIfUnused()).isFalse();
        saved.complete(null);
        assertThat(a.io().await(registration).status()).isZero();
        assertThat(reservations.pauseIfUnused()).isFalse();
    }

    /** "r" and "w" for what the host may do; every kind of command must agree. */
    private static String access(HostQueue io) {
        return allowed(io, "r", Cmd.read(1, 0, 512), Fused.compare(1, 9, new byte[512]))
                + allowed(
                        io,
                        "w",
                        Cmd.write(1, 0, DATA),
                        Cmd.flush(1),
                        Cmd.discard(1, 0, 1),
                        Cmd.blocks(Opcodes.Nvm.WRITE_ZEROES, 1, 0, 1));
    }

    private static String allowed(HostQueue io, String letter, Cmd... commands) {
        List<Integer> statuses = Stream.of(commands).map(io::status).distinct().toList();
        assertThat(statuses).hasSize(1).isSubsetOf(Status.SUCCESS, Status.RESERVATION_CONFLICT);
        return statuses.getFirst() == Status.SUCCESS ? letter : "-";
    }

    @ParameterizedTest
    @CsvSource({
        "WRITE_EXCLUSIVE, r-, r-",
        "EXCLUSIVE_ACCESS, --, --",
        "WRITE_EXCLUSIVE_REGISTRANTS_ONLY, rw, r-",
        "EXCLUSIVE_ACCESS_REGISTRANTS_ONLY, rw, --",
        "WRITE_EXCLUSIVE_ALL_REGISTRANTS, rw, r-",
        "EXCLUSIVE_ACCESS_ALL_REGISTRANTS, rw, --"
    })
    void eachTypeKeepsOutWhomItShould(ReservationType type, String registrant, String stranger) {
        a.io().ok(register(1));
        a.io().ok(acquire(1, type));

        assertThat(access(rig.connect().io())).as("the holder, on another path").isEqualTo("rw");
        assertThat(access(b.io())).isEqualTo(stranger);
        b.io().ok(register(2));
        assertThat(access(b.io())).isEqualTo(registrant);
        a.io().ok(release(1, type));
        assertThat(access(b.io())).isEqualTo("rw");
    }

    @Test
    void theReportShowsRegistrantsAndTheHolder() {
        a.io().ok(register(-1));
        b.io().ok(registerPersistently(2));
        b.io().ok(acquire(2, WRITE_EXCLUSIVE));
        b.close();
        rig.settle();

        Struct report = a.io().ok(report()).data();
        assertThat(List.of(report.u32(0), report.u8(4), report.u16(5), report.u8(9)))
                .containsExactly(2, 1, 2, 1);
        assertThat(List.of(report.u16(64), report.u8(66), report.u64(72), report.uuid(80)))
                .isEqualTo(List.of(a.id(), 0, -1L, Rig.HOST.id()));
        assertThat(List.of(report.u16(128), report.u8(130), report.u64(136), report.uuid(144)))
                .isEqualTo(List.of(0xffff, 1, 2L, B.id()));
        assertThat(report.bytes(192, 4096 - 192)).containsOnly(0);
        assertThat(a.io().status(report().dword(11, 0))).isEqualTo(Status.HOST_ID_INCONSISTENT_FORMAT);
    }

    @Test
    void aPreemptCompletesOnlyOnceTheVictimsWritesAreOver() {
        a.io().ok(register(1));
        b.io().ok(register(2));
        store.hang(true);
        int inStore = b.io().submit(Cmd.write(1, 0, DATA));
        rig.settle();
        a.io().submit(Cmd.read(1, 0, 512));
        // These two wait for their turn at one buffer of the largest size.
        b.io().submit(Cmd.write(1, 0, new byte[1 << 20]));
        int waiting = b.io().submit(Cmd.write(1, 0, new byte[1 << 20]));
        rig.settle();

        int preempt = a.io().submit(preemptAndAbort(1, 2, WRITE_EXCLUSIVE));
        assertThat(a.io().tryAwait(preempt)).isEmpty();
        store.release();

        assertThat(a.io().await(preempt).status()).isZero();
        assertThat(b.io().await(inStore).status()).isZero();
        assertThat(b.io().await(waiting).status()).isEqualTo(Status.ABORTED_PREEMPTED);
        assertThat(rig.reasons(EventType.RESERVATION_CHANGED))
                .containsExactly("a host took away the registration of 1 other");
    }

    @Test
    void notificationsComeOneAtATimeUnlessMasked() {
        int event = b.admin().submit(Cmd.asyncEvent());
        a.io().ok(register(1));
        b.io().ok(register(2));
        a.io().ok(acquire(1, WRITE_EXCLUSIVE_REGISTRANTS_ONLY));
        a.io().ok(release(1, WRITE_EXCLUSIVE_REGISTRANTS_ONLY));
        a.io().ok(clear(1));

        assertThat(b.admin().await(event).result()).isEqualTo(0x80_0006);
        event = b.admin().submit(Cmd.asyncEvent());
        assertThat(nextNotification()).containsExactly(1, 2, 1, 1);
        assertThat(b.admin().await(event).result()).isEqualTo(0x80_0006);
        assertThat(nextNotification()).containsExactly(2, 3, 0, 1);

        b.admin()
                .ok(Cmd.setFeature(Opcodes.Feature.RESERVATION_NOTIFICATION_MASK, 1 << 3)
                        .dword(1, 1));
        a.io().ok(register(1));
        b.io().ok(register(2));
        a.io().ok(clear(1));
        assertThat(nextNotification()).containsOnly(0);
    }

    /** Its number, its type, how many more there are, and its namespace. */
    private List<Integer> nextNotification() {
        Struct page = b.admin()
                .ok(Cmd.log(Opcodes.Log.RESERVATION_NOTIFICATION, 0, 64))
                .data();
        return List.of(page.u32(0), page.u8(8), page.u8(9), page.u32(12));
    }

    @Test
    void aPersistentChangeIsInForceOnlyOnceItIsDurable() {
        var saves = new ArrayDeque<CompletableFuture<Void>>();
        var reservations = new Reservations(ReservationState.NONE, _ -> {
            saves.add(new CompletableFuture<>());
            return saves.getLast();
        });
        rig.serve(rig.namespace(Rig.spec(1, false, false), store, reservations));
        a.io().ok(register(1));
        assertThat(saves).isEmpty();

        int first = b.io().submit(registerPersistently(2));
        assertThat(b.io().tryAwait(first)).isEmpty();
        int second = a.io().submit(acquire(1, WRITE_EXCLUSIVE));
        assertThat(a.io().tryAwait(second)).isEmpty();
        assertThat(reservations.state().keys()).hasSize(1);
        assertThat(saves).hasSize(1);

        saves.remove().complete(null);
        assertThat(b.io().await(first).status()).isZero();
        saves.remove().completeExceptionally(new IOException("No space left on device"));
        assertThat(a.io().await(second).status()).isEqualTo(Status.INTERNAL_ERROR);
        assertThat(access(b.io())).isEqualTo("rw");
        assertThat(rig.reasons(EventType.STORAGE_ERROR))
                .singleElement()
                .asString()
                .contains("No space left");

        int off = a.admin()
                .submit(Cmd.setFeature(Opcodes.Feature.RESERVATION_PERSISTENCE, 0)
                        .dword(1, 1));
        assertThat(a.admin().tryAwait(off)).isEmpty();
        saves.remove().complete(null);
        assertThat(a.admin().await(off).status()).isZero();
        assertThat(reservations.state().persistent()).isFalse();
    }

    @Test
    void aHostWithoutAnIdentifierCannotRegister() {
        HostQueue io = rig.connect(new HostIdentity("nameless", new UUID(0, 0)), Rig.NQN)
                .io();
        assertThat(io.status(register(1))).isEqualTo(Status.HOST_ID_NOT_INITIALIZED);
    }
}
