package io.nvmeof.transport;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.net.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The thread on which a transport keeps its listeners. It waits for descriptors, messages and timers, and after each
 * wake-up lets the transport catch up. Any thread may call the public methods.
 */
public abstract class TransportThread implements Transport {
    /** The thread makes progress at least this often, also when idle. */
    public static final Duration LONGEST_SLEEP = Duration.ofSeconds(2);

    private static final System.Logger LOG = System.getLogger(TransportThread.class.getName());

    private final String threadName;
    private final String role;
    private final Waiter waiter;
    private final Clock clock;
    private final EventSink events;
    private final Queue<Runnable> mailbox = new ConcurrentLinkedQueue<>();
    private final List<CompletableFuture<Void>> appliedChanges = new ArrayList<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final CompletableFuture<Void> failsAtEnd = new CompletableFuture<>();
    private final AtomicBoolean started = new AtomicBoolean();
    private volatile TransportStatus status = TransportStatus.EMPTY;
    private volatile long progressNanos;
    private volatile @Nullable String failure;
    private boolean stopping;

    /** @param role what operators are told that the thread is, such as "connection manager" */
    protected TransportThread(String threadName, String role, Waiter waiter, Clock clock, EventSink events) {
        this.threadName = threadName;
        this.role = role;
        this.waiter = waiter;
        this.clock = clock;
        this.events = events;
        progressNanos = clock.nanos();
    }

    /** The thread's first step. Like the other protected methods, it runs on the thread. */
    protected abstract void onStart();

    protected abstract void onListeners(List<WantedListener> wanted);

    /** Begins to let go of everything. */
    protected abstract void onStop();

    protected abstract long nanosUntilDue();

    /** Does whatever is due. */
    protected abstract void reconcile();

    protected abstract TransportStatus readStatus();

    /** Whether a connection of a removed listener is still being freed. */
    protected abstract boolean hasLeftovers();

    /** After {@link #onStop}: frees the rest and returns true, unless something has yet to end. */
    protected abstract boolean tryClose();

    @Override
    public final void start() {
        if (started.compareAndSet(false, true)) {
            progressNanos = clock.nanos();
            Thread.ofPlatform().name(threadName).daemon().start(this::run);
        }
    }

    @Override
    public final CompletableFuture<Void> apply(List<WantedListener> listeners) {
        List<WantedListener> wanted = List.copyOf(listeners);
        if (wanted.stream().map(WantedListener::name).distinct().count() < wanted.size()) {
            throw new IllegalArgumentException("two listeners have the same name");
        }
        var change = new CompletableFuture<Void>();
        post(() -> {
            if (!stopping) {
                onListeners(wanted);
                appliedChanges.add(change);
            }
        });
        return change.acceptEither(failsAtEnd, _ -> {});
    }

    @Override
    public final CompletableFuture<Void> stop() {
        if (started.compareAndSet(false, true)) {
            end();
        } else {
            beginStop();
        }
        return ended.copy();
    }

    @Override
    public final TransportStatus status() {
        return status;
    }

    @Override
    public final Pulse pulse() {
        return new Pulse(role, Duration.ofNanos(clock.nanos() - progressNanos), Optional.ofNullable(failure));
    }

    /** Any thread. */
    protected final void post(Runnable task) {
        mailbox.add(task);
        waiter.wake();
    }

    private void run() {
        try {
            open();
            while (turn()) {
                progressNanos = clock.nanos();
            }
        } catch (Throwable e) {
            // Nothing is freed: after an unknown fault the reactors may still use it.
            String reason = "the " + role + "'s thread died: " + e;
            failure = reason;
            LOG.log(System.Logger.Level.ERROR, "The " + role + "'s thread died", e);
            events.emit(new Event(EventType.INTERNAL_ERROR, role, reason));
        } finally {
            end();
        }
    }

    /** Simulations call this, {@link #turn} and {@link #beginStop} in place of the thread. */
    public final void open() {
        onStart();
        status = readStatus();
    }

    /** Waits for something to do, and does it. Returns false once the transport has stopped and holds nothing. */
    public final boolean turn() {
        waiter.poll(Math.min(LONGEST_SLEEP.toNanos(), nanosUntilDue()));
        for (Runnable task = mailbox.poll(); task != null; task = mailbox.poll()) {
            task.run();
        }
        reconcile();
        status = readStatus();
        if (!hasLeftovers()) {
            appliedChanges.forEach(change -> change.complete(null));
            appliedChanges.clear();
        }
        return !(stopping && tryClose());
    }

    public final void beginStop() {
        post(() -> {
            if (!stopping) {
                stopping = true;
                onStop();
            }
        });
    }

    private void end() {
        waiter.close();
        failsAtEnd.completeExceptionally(
                new IllegalStateException(pulse().failure().orElse("the " + role + " has stopped")));
        ended.complete(null);
    }
}
