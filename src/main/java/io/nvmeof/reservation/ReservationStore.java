package io.nvmeof.reservation;

import java.util.concurrent.CompletableFuture;

/** Keeps one namespace's reservations through a restart. */
@FunctionalInterface
public interface ReservationStore {
    /**
     * Completes once the state is durable, or, if it is not {@link ReservationState#persistent()}, once none is stored.
     * A reactor may call it, so it must not block. The next call comes only after this one has completed.
     */
    CompletableFuture<Void> save(ReservationState state);
}
