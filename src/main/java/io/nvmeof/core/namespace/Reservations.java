package io.nvmeof.core.namespace;

import io.nvmeof.reservation.Decision;
import io.nvmeof.reservation.ReservationState;
import io.nvmeof.reservation.ReservationStore;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * One namespace's reservation state. The I/O path reads it with one volatile load. Changes take turns, and each is in
 * force only once it is durable, if it has to be.
 */
public final class Reservations {
    private final ReservationStore store;
    private volatile ReservationState state;
    private CompletableFuture<?> lastChange = CompletableFuture.completedFuture(null);
    private CompletableFuture<Void> pause = CompletableFuture.completedFuture(null);
    private volatile boolean offered = true;

    public Reservations(ReservationState stored, ReservationStore store) {
        this.state = stored;
        this.store = store;
    }

    /** Any thread. */
    public ReservationState state() {
        return state;
    }

    /**
     * Makes hosts' changes wait for {@link #resume}, so that none comes between this check and what depends on it.
     * Returns false, and does nothing, if a host has a key or is making a change.
     */
    public synchronized boolean pauseIfUnused() {
        if (!lastChange.isDone() || !state.keys().isEmpty()) {
            return false;
        }
        pause = new CompletableFuture<>();
        lastChange = pause;
        return true;
    }

    /** @param stillOffered false to refuse every change from now on, also those that have waited */
    public synchronized void resume(boolean stillOffered) {
        offered = stillOffered;
        pause.complete(null);
    }

    public boolean isOffered() {
        return offered;
    }

    /** Any thread. Fails, with nothing changed, if the store does. */
    public synchronized CompletableFuture<Decision> change(Function<ReservationState, Decision> decide) {
        CompletableFuture<Decision> made = lastChange.thenCompose(_ -> commit(decide.apply(state)));
        lastChange = made.handle((_, _) -> null);
        return made;
    }

    private CompletableFuture<Decision> commit(Decision decision) {
        ReservationState next = decision.state();
        boolean mustSave = (state.persistent() || next.persistent()) && !next.equals(state);
        return (mustSave ? store.save(next) : CompletableFuture.<Void>completedFuture(null)).thenApply(_ -> {
            state = next;
            return decision;
        });
    }
}
