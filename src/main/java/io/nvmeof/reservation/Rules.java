package io.nvmeof.reservation;

import io.nvmeof.nvme.Status;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What each reservation command of one host does to one state. */
public record Rules(ReservationState state, UUID host) {
    public Decision register(long newKey) {
        if (newKey == 0) {
            return refuse(Status.INVALID_FIELD);
        }
        return state.keys().containsKey(host) && !state.hasKey(host, newKey) ? conflict() : setKey(newKey);
    }

    /** @param key empty to ignore the existing key, which also lets a host in that has none */
    public Decision replace(OptionalLong key, long newKey) {
        // Linux's block layer unregisters in this way, as SCSI does.
        if (newKey == 0) {
            return unregister(key);
        }
        return key.isPresent() && !state.hasKey(host, key.getAsLong()) ? conflict() : setKey(newKey);
    }

    private Decision setKey(long newKey) {
        if (!state.keys().containsKey(host) && state.keys().size() >= ReservationState.MAX_REGISTRANTS) {
            return refuse(Status.CAPACITY_EXCEEDED);
        }
        return Decision.to(state.withKey(host, newKey).nextGeneration());
    }

    public Decision unregister(OptionalLong key) {
        if (key.isPresent()
                ? !state.hasKey(host, key.getAsLong())
                : !state.keys().containsKey(host)) {
            return conflict();
        }
        return afterRelease(state.without(Set.of(host)).nextGeneration());
    }

    public Decision acquire(long key, ReservationType type) {
        boolean available = state.type() == null || (state.type() == type && state.isHeldBy(host));
        return state.hasKey(host, key) && available ? Decision.to(state.reservedBy(host, type)) : conflict();
    }

    public Decision preempt(long key, long victimKey, ReservationType type, boolean abort) {
        if (!state.hasKey(host, key)) {
            return conflict();
        }
        UUID holder = state.holder();
        boolean takesReservation =
                holder == null ? state.type() != null && victimKey == 0 : state.hasKey(holder, victimKey);
        if (victimKey == 0 && !takesReservation) {
            return refuse(Status.INVALID_FIELD);
        }
        Set<UUID> victims = others(state, other -> victimKey == 0 || state.hasKey(other, victimKey));
        Decision decision;
        if (takesReservation) {
            ReservationState next = state.without(victims).reservedBy(host, type);
            decision = Decision.to(next.nextGeneration())
                    .notifying(others(next, _ -> type != state.type()), Notification.RESERVATION_RELEASED);
        } else if (key == victimKey) {
            decision = Decision.to(state.without(victims).without(Set.of(host)).nextGeneration());
        } else if (victims.isEmpty()) {
            return conflict();
        } else {
            decision = Decision.to(state.without(victims).nextGeneration());
        }
        return decision.notifying(victims, Notification.REGISTRATION_PREEMPTED).preempting(abort ? victims : Set.of());
    }

    public Decision release(long key, ReservationType type) {
        if (!state.hasKey(host, key)) {
            return conflict();
        }
        if (!state.isHeldBy(host)) {
            return Decision.to(state);
        }
        return type == state.type() ? afterRelease(state.released()) : refuse(Status.INVALID_FIELD);
    }

    public Decision clear(long key) {
        if (!state.hasKey(host, key)) {
            return conflict();
        }
        return Decision.to(state.without(state.keys().keySet()).nextGeneration())
                .notifying(others(state, _ -> true), Notification.RESERVATION_PREEMPTED);
    }

    /** Registrants hear of a release only if the reservation had let them in. */
    private Decision afterRelease(ReservationState next) {
        ReservationType was = state.type();
        boolean tell = was != null && was.admitsRegistrants() && next.type() == null;
        return Decision.to(next).notifying(others(next, _ -> tell), Notification.RESERVATION_RELEASED);
    }

    private Set<UUID> others(ReservationState in, Predicate<UUID> chosen) {
        return in.keys().keySet().stream()
                .filter(other -> !other.equals(host) && chosen.test(other))
                .collect(Collectors.toSet());
    }

    private Decision conflict() {
        return refuse(Status.RESERVATION_CONFLICT);
    }

    public Decision refuse(int status) {
        return new Decision(status, state, Map.of(), Set.of());
    }
}
