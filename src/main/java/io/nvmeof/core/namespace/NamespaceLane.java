package io.nvmeof.core.namespace;

import static java.util.Objects.requireNonNull;

import io.nvmeof.core.counters.IoCounters;
import io.nvmeof.events.Event;
import io.nvmeof.events.EventType;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Chain;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One reactor's part of a namespace: its commands in flight and on hold, its share of the buffers, and its counts.
 * Removal, fencing and a clean stop all rest on {@link #afterInFlight}.
 */
public final class NamespaceLane {
    private static final long ERROR_EVENT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Namespace namespace;
    private final Reactor reactor;
    private final BufferPool.Account account;
    private final IoCounters counters = new IoCounters();
    private final Chain<StoreUser> inFlight = new Chain<>();
    private final Chain<StoreUser> held = new Chain<>();
    private final List<Barrier> barriers = new ArrayList<>();
    private final AtomicBoolean retryRequested = new AtomicBoolean();
    private final Runnable retryHeld = this::retryHeld;

    private BufferPool.@Nullable Account scratchAccount;
    private int heldCount;
    private long nextErrorEventNanos;

    /** Anything that uses the store: a command, or a flush of the target's own. */
    static class StoreUser extends Chain.Link<StoreUser> {}

    private record Barrier(Set<StoreUser> awaited, Runnable onPassed) {}

    NamespaceLane(Namespace namespace, Reactor reactor) {
        this.namespace = namespace;
        this.reactor = reactor;
        account = reactor.pool().openAccount();
        nextErrorEventNanos = reactor.nowNanos();
    }

    Namespace namespace() {
        return namespace;
    }

    public BufferPool.Account account() {
        return account;
    }

    BufferPool.Account scratchAccount() throws NativeException {
        if (scratchAccount == null) {
            scratchAccount = namespace.context().scratch().openAccount(reactor);
        }
        return scratchAccount;
    }

    public IoCounters counters() {
        return counters;
    }

    public void enter(StoreUser user) {
        inFlight.add(user);
    }

    public void leave(StoreUser user) {
        inFlight.remove(user);
        if (!barriers.isEmpty()) {
            passBarriers(user);
        }
    }

    private void passBarriers(StoreUser left) {
        for (Iterator<Barrier> each = barriers.iterator(); each.hasNext(); ) {
            Barrier barrier = each.next();
            if (barrier.awaited().remove(left) && barrier.awaited().isEmpty()) {
                each.remove();
                reactor.defer(barrier.onPassed());
            }
        }
    }

    /** Runs a task once those of the commands now in flight that are chosen have left. Later ones do not delay it. */
    void afterInFlight(Predicate<StoreUser> chosen, Runnable task) {
        var awaited = new HashSet<StoreUser>();
        for (StoreUser user = inFlight.first(); user != null; user = inFlight.after(user)) {
            if (chosen.test(user)) {
                awaited.add(user);
            }
        }
        if (awaited.isEmpty()) {
            task.run();
        } else {
            barriers.add(new Barrier(awaited, task));
        }
    }

    public void hold(NamespaceAccess access) {
        held.add(access);
        heldCount++;
    }

    public void unhold(NamespaceAccess access) {
        held.remove(access);
        heldCount--;
    }

    /** Any thread. */
    void requestRetry() {
        if (retryRequested.compareAndSet(false, true)) {
            reactor.execute(retryHeld);
        }
    }

    private void retryHeld() {
        retryRequested.set(false);
        for (int remaining = heldCount; remaining > 0 && heldCount > 0; remaining--) {
            ((NamespaceAccess) requireNonNull(held.first())).onMayEnter();
        }
    }

    /** A failing disk fails many commands, so only some become events. */
    void reportStorageError(String operation, int errno) {
        if (reactor.nowNanos() - nextErrorEventNanos >= 0) {
            nextErrorEventNanos = reactor.nowNanos() + ERROR_EVENT_INTERVAL_NANOS;

            String reason = operation.toLowerCase(Locale.ROOT).replace('_', ' ') + " failed: " + Errno.describe(errno);
            namespace.context().events().emit(new Event(EventType.STORAGE_ERROR, namespace.name(), reason));
        }
    }
}
