package io.nvmeof.core;

import static io.nvmeof.host.ReservationCmds.acquire;
import static io.nvmeof.host.ReservationCmds.register;
import static io.nvmeof.reservation.ReservationType.WRITE_EXCLUSIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands that Linux's block layer makes of its {@code IOC_PR_*} calls, which are not all the specification's. */
class LinuxReservationsTest extends RigTest {
    private static final HostIdentity OTHER = HostIdentity.named("other");
    private static final int IGNORE_KEY = 1 << 3;
    private static final int TYPE = WRITE_EXCLUSIVE.code() << 8;
    private static final int UNREGISTER = 1;
    private static final int PREEMPT = 1;
    private static final int CLEAR = 1;

    private HostQueue holder;
    private HostQueue other;

    @BeforeEach
    void reserve() {
        holder = rig.connect().io();
        other = rig.connect(OTHER, Rig.NQN).io();
        holder.ok(register(7));
        holder.ok(acquire(7, WRITE_EXCLUSIVE));
    }

    private static Cmd withTwoKeys(int opcode, int dword10, long key, long otherKey) {
        return new Cmd(opcode, 1)
                .dword(10, dword10)
                .sending(Struct.allocate(16).u64(0, key).u64(8, otherKey).toArray());
    }

    private static Cmd release(int dword10, long key) {
        return withTwoKeys(Opcodes.Nvm.RESERVATION_RELEASE, dword10, key, 0);
    }

    private ReservationState state() {
        return namespace.reservations().state();
    }

    @ParameterizedTest(name = "key {0}, ignored: {1}, in the capsule: {2}")
    @CsvSource({"7, true, true", "7, true, false", "7, false, true", "7, false, false", "0, true, true"})
    void aReleaseOf16BytesLetsGo(long key, boolean ignored, boolean inCapsule) {
        Cmd release = release(TYPE | (ignored ? IGNORE_KEY : 0), key);
        holder.ok(inCapsule ? release.inCapsule() : release);

        other.ok(Cmd.write(1, 0, new byte[512]));
        assertThat(state().keys()).isEqualTo(Map.of(Rig.HOST.id(), 7L));
    }

    @Test
    void aClearWithoutAKeyRemovesEveryRegistration() {
        other.ok(register(8));
        other.ok(release(CLEAR | IGNORE_KEY, 0));

        assertThat(state().keys()).isEmpty();
        assertThat(state().type()).isNull();
    }

    @Test
    void theClearThatIsAnUnregisterEndsTheHostsOwnReservation() {
        other.ok(register(8));
        holder.ok(withTwoKeys(Opcodes.Nvm.RESERVATION_REGISTER, UNREGISTER | IGNORE_KEY, 7, 0));

        other.ok(Cmd.write(1, 0, new byte[512]));
        assertThat(state().keys()).isEqualTo(Map.of(OTHER.id(), 8L));
    }

    @Test
    void aRegisterThatIgnoresTheKeyReplacesItOrDropsIt() {
        holder.ok(withTwoKeys(Opcodes.Nvm.RESERVATION_REGISTER, IGNORE_KEY, 0, 9));
        assertThat(state().keys()).isEqualTo(Map.of(Rig.HOST.id(), 9L));
        assertThat(state().holder()).isEqualTo(Rig.HOST.id());

        holder.ok(withTwoKeys(Opcodes.Nvm.RESERVATION_REGISTER, IGNORE_KEY, 0, 0));
        assertThat(state().keys()).isEmpty();
    }

    @Test
    void ignoringTheKeyGivesAHostThatIsNotRegisteredNothing() {
        ReservationState before = state();

        assertThat(Stream.of(0L, 7L)
                        .flatMap(key -> Stream.of(
                                release(TYPE | IGNORE_KEY, key),
                                release(CLEAR | IGNORE_KEY, key),
                                withTwoKeys(Opcodes.Nvm.RESERVATION_ACQUIRE, TYPE | IGNORE_KEY, key, 0),
                                withTwoKeys(Opcodes.Nvm.RESERVATION_ACQUIRE, PREEMPT | TYPE | IGNORE_KEY, key, 7)))
                        .map(other::status))
                .containsOnly(Status.RESERVATION_CONFLICT);
        assertThat(state()).isEqualTo(before);
    }

    @Test
    void aRegistrantThatIgnoresItsKeyCannotReleaseForAnotherButCanPreempt() {
        other.ok(register(8));
        other.ok(release(TYPE | IGNORE_KEY, 7));
        assertThat(state().holder()).isEqualTo(Rig.HOST.id());

        other.ok(withTwoKeys(Opcodes.Nvm.RESERVATION_ACQUIRE, PREEMPT | TYPE | IGNORE_KEY, 0, 7));
        assertThat(state().holder()).isEqualTo(OTHER.id());
    }

    @Test
    void aWrongKeyOrTooLittleDataIsStillRefused() {
        assertThat(holder.status(release(TYPE, 8))).isEqualTo(Status.RESERVATION_CONFLICT);
        assertThat(holder.status(release(TYPE, 7).sending(new byte[4]))).isEqualTo(Status.DATA_SGL_LENGTH_INVALID);
    }
}
