package io.nvmeof.reservation;

import static io.nvmeof.reservation.ReservationType.EXCLUSIVE_ACCESS;
import static io.nvmeof.reservation.ReservationType.WRITE_EXCLUSIVE;
import static io.nvmeof.reservation.ReservationType.WRITE_EXCLUSIVE_ALL_REGISTRANTS;
import static io.nvmeof.reservation.ReservationType.WRITE_EXCLUSIVE_REGISTRANTS_ONLY;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.nvme.Status;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RulesTest {
    private static final UUID A = new UUID(0, 1);
    private static final UUID B = new UUID(0, 2);
    private static final UUID C = new UUID(0, 3);
    private static final UUID STRANGER = new UUID(0, 4);

    /** A has key 1, and B and C share key 2. */
    private static Rules as(UUID host, ReservationType type, UUID holder) {
        return new Rules(new ReservationState(7, Map.of(A, 1L, B, 2L, C, 2L), type, holder, false), host);
    }

    @Test
    void registeringNeedsTheExistingKeyUnlessItIsIgnored() {
        Rules rules = as(A, WRITE_EXCLUSIVE, A);
        assertThat(rules.register(1).status()).isZero();
        assertThat(rules.register(9).status()).isEqualTo(Status.RESERVATION_CONFLICT);
        assertThat(rules.replace(OptionalLong.of(2), 9).status()).isEqualTo(Status.RESERVATION_CONFLICT);
        ReservationState replaced = rules.replace(OptionalLong.empty(), 9).state();
        assertThat(replaced.keys()).containsEntry(A, 9L);
        assertThat(replaced.holder()).isEqualTo(A);
        assertThat(replaced.generation()).isEqualTo(8);
        assertThat(rules.replace(OptionalLong.of(1), 0).state().keys()).doesNotContainKey(A);
        assertThat(as(STRANGER, null, null).unregister(OptionalLong.empty()).status())
                .isEqualTo(Status.RESERVATION_CONFLICT);
    }

    @Test
    void aReservationGoesWithItsLastHolder() {
        Decision left = as(A, WRITE_EXCLUSIVE_REGISTRANTS_ONLY, A).unregister(OptionalLong.of(1));
        assertThat(left.state().type()).isNull();
        assertThat(left.notifications())
                .isEqualTo(Map.of(B, Notification.RESERVATION_RELEASED, C, Notification.RESERVATION_RELEASED));
        assertThat(as(A, WRITE_EXCLUSIVE, A).unregister(OptionalLong.of(1)).notifications())
                .isEmpty();
        assertThat(as(A, WRITE_EXCLUSIVE_ALL_REGISTRANTS, null)
                        .unregister(OptionalLong.of(1))
                        .state()
                        .type())
                .isEqualTo(WRITE_EXCLUSIVE_ALL_REGISTRANTS);
    }

    @Test
    void onlyTheHolderAcquiresAgainOrReleasesAndOnlyWithItsType() {
        assertThat(as(A, WRITE_EXCLUSIVE, A).acquire(1, WRITE_EXCLUSIVE).status())
                .isZero();
        assertThat(as(A, WRITE_EXCLUSIVE, A).acquire(1, EXCLUSIVE_ACCESS).status())
                .isEqualTo(Status.RESERVATION_CONFLICT);
        assertThat(as(B, WRITE_EXCLUSIVE, A).acquire(2, WRITE_EXCLUSIVE).status())
                .isEqualTo(Status.RESERVATION_CONFLICT);
        assertThat(as(A, WRITE_EXCLUSIVE, A).release(1, EXCLUSIVE_ACCESS).status())
                .isEqualTo(Status.INVALID_FIELD);
        Decision byAnother = as(B, WRITE_EXCLUSIVE, A).release(2, WRITE_EXCLUSIVE);
        assertThat(byAnother.status()).isZero();
        assertThat(byAnother.state().holder()).isEqualTo(A);
    }

    @Test
    void preemptingTheHolderTakesItsReservationAndEveryRegistrationWithItsKey() {
        Decision decision = as(A, WRITE_EXCLUSIVE, B).preempt(1, 2, EXCLUSIVE_ACCESS, true);
        assertThat(decision.state()).isEqualTo(new ReservationState(8, Map.of(A, 1L), EXCLUSIVE_ACCESS, A, false));
        assertThat(decision.preempted()).containsOnly(B, C);
        assertThat(decision.notifications().values()).containsOnly(Notification.REGISTRATION_PREEMPTED);
    }

    @Test
    void aHolderChangesItsTypeByPreemptingItself() {
        Decision decision = as(A, WRITE_EXCLUSIVE, A).preempt(1, 1, EXCLUSIVE_ACCESS, false);
        assertThat(decision.state().keys()).hasSize(3);
        assertThat(decision.state().type()).isEqualTo(EXCLUSIVE_ACCESS);
        assertThat(decision.notifications().values()).hasSize(2).containsOnly(Notification.RESERVATION_RELEASED);
    }

    @Test
    void preemptingAnotherKeyLeavesTheReservation() {
        assertThat(as(B, WRITE_EXCLUSIVE, C)
                        .preempt(2, 1, EXCLUSIVE_ACCESS, false)
                        .state())
                .isEqualTo(new ReservationState(8, Map.of(B, 2L, C, 2L), WRITE_EXCLUSIVE, C, false));
        assertThat(as(B, WRITE_EXCLUSIVE, C)
                        .preempt(2, 9, EXCLUSIVE_ACCESS, false)
                        .status())
                .isEqualTo(Status.RESERVATION_CONFLICT);
        assertThat(as(B, WRITE_EXCLUSIVE, C)
                        .preempt(2, 0, EXCLUSIVE_ACCESS, false)
                        .status())
                .isEqualTo(Status.INVALID_FIELD);
    }

    @Test
    void keyZeroPreemptsAllRegistrants() {
        assertThat(as(B, WRITE_EXCLUSIVE_ALL_REGISTRANTS, null)
                        .preempt(2, 0, EXCLUSIVE_ACCESS, false)
                        .state())
                .isEqualTo(new ReservationState(8, Map.of(B, 2L), EXCLUSIVE_ACCESS, B, false));
    }

    @Test
    void registrantsHaveALimit() {
        Map<UUID, Long> keys = IntStream.range(0, ReservationState.MAX_REGISTRANTS)
                .boxed()
                .collect(Collectors.toMap(i -> new UUID(1, i), _ -> 1L));
        assertThat(new Rules(new ReservationState(0, keys, null, null, false), A)
                        .register(1)
                        .status())
                .isEqualTo(Status.CAPACITY_EXCEEDED);
    }

    /** The state's constructor checks that holder, type and registrants fit together. */
    @Test
    void inAnyOrderARefusalChangesNothingAndWhoeverLosesARegistrationIsTold() {
        var random = new Random(1);
        ReservationState state = ReservationState.NONE;
        for (int step = 0; step < 20_000; step++) {
            UUID host = new UUID(0, random.nextInt(4));
            var rules = new Rules(state, host);
            long key = random.nextInt(4) == 0 ? random.nextInt(4) : state.keys().getOrDefault(host, 0L);
            long other = random.nextInt(4);
            ReservationType type =
                    ReservationType.withCode(1 + random.nextInt(6)).orElseThrow();
            Decision decision = switch (random.nextInt(10)) {
                case 0 -> rules.unregister(OptionalLong.of(key));
                case 1 -> rules.replace(OptionalLong.of(key), other);
                case 2, 3 -> rules.acquire(key, type);
                case 4 -> rules.preempt(key, other, type, random.nextBoolean());
                case 5 -> rules.release(key, type);
                case 6 -> rules.clear(key);
                default -> rules.register(other);
            };
            if (decision.status() != Status.SUCCESS) {
                assertThat(decision.state()).isEqualTo(state);
            }
            assertThat(state.keys().keySet())
                    .allMatch(before -> before.equals(host)
                            || decision.state().keys().containsKey(before)
                            || decision.notifications().containsKey(before));
            assertThat(decision.notifications()).doesNotContainKey(host);
            state = decision.state();
        }
    }
}
