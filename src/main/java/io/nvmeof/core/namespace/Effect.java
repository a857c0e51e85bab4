package io.nvmeof.core.namespace;

import io.nvmeof.reservation.ReservationState;
import java.util.UUID;

/** What a command does to a namespace, which decides what may hold it back or refuse it. */
public enum Effect {
    /** It touches no block: a reservation command. */
    NONE,
    READS,
    /** It changes no block, but reservations count it as a write. */
    FLUSHES,
    WRITES,
    /** While it runs, no other command may write to its blocks. */
    WRITES_ALONE;

    public boolean changesBlocks() {
        return this == WRITES || this == WRITES_ALONE;
    }

    public boolean isPermitted(ReservationState reservation, UUID host) {
        return this == NONE || reservation.permits(host, this != READS);
    }
}
