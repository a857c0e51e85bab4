package io.nvmeof.reservation;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's registrations and its reservation.
 *
 * @param keys each registered host identifier's key, oldest first
 * @param type null if there is no reservation
 * @param holder null if there is none, or if all registrants hold it
 * @param persistent whether it outlives the process (PTPL)
 */
public record ReservationState(
        int generation,
        Map<UUID, Long> keys,
        @Nullable ReservationType type,
        @Nullable UUID holder,
        boolean persistent) {

    public static final int MAX_REGISTRANTS = 1024;
    public static final ReservationState NONE = new ReservationState(0, Map.of(), null, null, false);

    /** @throws IllegalArgumentException if the type, the holder and the registrants do not fit together */
    public ReservationState {
        keys = Collections.unmodifiableMap(new LinkedHashMap<>(keys));
        boolean sound = (type == null || type.isHeldByAllRegistrants())
                ? holder == null && (type == null || !keys.isEmpty())
                : keys.containsKey(holder);
        if (!sound) {
            throw new IllegalArgumentException("the reservation's holder does not fit its type and its registrants");
        }
    }

    /** This is on the I/O path: it neither allocates nor locks. */
    public boolean permits(UUID host, boolean write) {
        if (type == null || !(write || type.guardsReads())) {
            return true;
        }
        return type.admitsRegistrants() ? keys.containsKey(host) : host.equals(holder);
    }

    public boolean isHeldBy(UUID host) {
        return type != null && (type.isHeldByAllRegistrants() ? keys.containsKey(host) : host.equals(holder));
    }

    public ReservationState withPersistence(boolean persist) {
        return new ReservationState(generation, keys, type, holder, persist);
    }

    boolean hasKey(UUID host, long key) {
        return Objects.equals(keys.get(host), key);
    }

    ReservationState nextGeneration() {
        return new ReservationState(generation + 1, keys, type, holder, persistent);
    }

    ReservationState withKey(UUID host, long key) {
        var more = new LinkedHashMap<>(keys);
        more.put(host, key);
        return new ReservationState(generation, more, type, holder, persistent);
    }

    /** The reservation goes with its last holder. */
    ReservationState without(Set<UUID> hosts) {
        var fewer = new LinkedHashMap<>(keys);
        fewer.keySet().removeAll(hosts);
        boolean stillHeld = fewer.keySet().stream().anyMatch(this::isHeldBy);
        return new ReservationState(generation, fewer, stillHeld ? type : null, stillHeld ? holder : null, persistent);
    }

    ReservationState reservedBy(UUID host, ReservationType as) {
        return new ReservationState(generation, keys, as, as.isHeldByAllRegistrants() ? null : host, persistent);
    }

    ReservationState released() {
        return new ReservationState(generation, keys, null, null, persistent);
    }
}
