package io.nvmeof.reactor;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.Epoll;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Placement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jctools.queues.atomic.MpscUnboundedAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/**
 * One thread that runs its queue pairs and storage to completion. It polls while there is work and for a moment after,
 * then sleeps until a descriptor, a message, a timer or its next tick. Only {@link #execute} and the readings are for other
 * threads.
 */
public final class Reactor implements Executor {
    public static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private static final int MAILBOX_CHUNK = 1024;
    private static final int MESSAGES_PER_TURN = 256;
    private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final int index;
    private final Clock clock;
    private final EventSink events;
    private final PollWindow pollWindow;
    private final BufferPool pool;
    private final Epoll epoll = new Epoll();
    private final EventFd wakeUp = new EventFd();
    private final Queue<Runnable> mailbox = new MpscUnboundedAtomicArrayQueue<>(MAILBOX_CHUNK);
    private final AtomicBoolean asleep = new AtomicBoolean();
    private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
    private final List<Poller> pollers = new ArrayList<>();
    private final List<Runnable> tickers = new ArrayList<>();
    private final Timers timers = new Timers();
    private final List<Watch> watches = new ArrayList<>();

    private long nowNanos;
    private long nextTickNanos;
    private long workedNanos;
    private long lastWorkNanos;
    private boolean ticked;
    private boolean pinned;
    private boolean running = true;

    private volatile int node = Placement.NO_NODE;
    private volatile long lastTickNanos;
    private volatile long publishedWorkedNanos;
    private volatile @Nullable String failure;

    private record Watch(int fd, Runnable onReadable) {}

    Reactor(int index, long poolBytes, PollWindow pollWindow, Clock clock, EventSink events) throws NativeException {
        this.index = index;
        this.clock = clock;
        this.events = events;
        this.pollWindow = pollWindow;
        this.pool = BufferPool.shared(this::defer, poolBytes);
        nowNanos = clock.nanos();
        lastWorkNanos = nowNanos;
        lastTickNanos = nowNanos;
        nextTickNanos = nowNanos + TICK_NANOS;
        watch(wakeUp.fd(), wakeUp::clear);
    }

    public int index() {
        return index;
    }

    /** On the reactor, before any other thread has touched its pool. */
    void pinTo(int cpu) throws NativeException {
        Libc.pinThisThread(cpu);
        pinned = true;
        Placement.takeHere(pool.address(), pool.capacityBytes());
        node = Placement.thisNode();
    }

    /** Any thread. The NUMA node of a pinned reactor, or else {@link Placement#NO_NODE}. */
    public int node() {
        return node;
    }

    public Timers timers() {
        return timers;
    }

    public BufferPool pool() {
        return pool;
    }

    /** The time when the present batch of work began. Reading the clock for each command would cost more than it tells. */
    public long nowNanos() {
        return nowNanos;
    }

    /** Brings {@link #nowNanos()} up to date, after a call that may have taken a while. */
    public void readClock() {
        nowNanos = clock.nanos();
    }

    /** Any thread. Messages from one thread run in the order in which they were sent. */
    @Override
    public void execute(Runnable message) {
        mailbox.add(message);
        if (asleep.get() && asleep.compareAndSet(true, false)) {
            wakeUp.signal();
        }
    }

    /** Like {@link #execute}. If the task throws, the reactor fails as well as the future, which nobody may be reading. */
    public CompletableFuture<Void> submit(Runnable task) {
        var done = new CompletableFuture<Void>();
        execute(() -> {
            try {
                task.run();
                done.complete(null);
            } catch (RuntimeException | Error unexpected) {
                fail(unexpected);
                done.completeExceptionally(unexpected);
            }
        });
        return done;
    }

    /** Runs a task at the end of this turn, so that the work of many commands can go out together. */
    public void defer(Runnable task) {
        deferred.add(task);
    }

    /** Pollers added later are asked first: storage is there from the start, and takes what the devices bring. */
    public void add(Poller poller) {
        pollers.addFirst(poller);
    }

    public void remove(Poller poller) {
        pollers.remove(poller);
    }

    /** Runs a task every {@link #TICK_NANOS}. A ticker may remove itself, but no other. */
    public void addTicker(Runnable ticker) {
        tickers.add(ticker);
    }

    public void removeTicker(Runnable ticker) {
        tickers.remove(ticker);
    }

    public void watch(int fd, Runnable onReadable) throws NativeException {
        epoll.add(fd);
        watches.add(new Watch(fd, onReadable));
    }

    public void unwatch(int fd) {
        epoll.remove(fd);
        watches.removeIf(watch -> watch.fd() == fd);
    }

    /** One turn, without waiting. Returns how much work it did. Tests and benchmarks call it in place of a thread. */
    public int runOnce() {
        readClock();
        return turn();
    }

    private int turn() {
        int work = 0;
        for (Runnable message; work < MESSAGES_PER_TURN && (message = mailbox.poll()) != null; work++) {
            message.run();
        }
        for (int i = 0; i < pollers.size(); i++) {
            work += pollers.get(i).poll();
        }
        work += timers.runDue(nowNanos);
        // After the pollers, so that a keep-alive which waited while the process stood still counts.
        ticked = nowNanos - nextTickNanos >= 0;
        if (ticked) {
            tick();
            work++;
        }
        for (Runnable task; (task = deferred.poll()) != null; work++) {
            task.run();
        }
        return work;
    }

    private void tick() {
        nextTickNanos = nowNanos + TICK_NANOS;
        lastTickNanos = nowNanos;
        publishedWorkedNanos = workedNanos;
        for (int i = tickers.size() - 1; i >= 0; i--) {
            tickers.get(i).run();
        }
    }

    void run() {
        while (running) {
            try {
                if (!work()) {
                    idle();
                }
            } catch (RuntimeException | Error unexpected) {
                fail(unexpected);
                // A fault that comes back in every turn must not take a whole processor.
                LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
            }
        }
    }

    /** One turn, with its time booked. Returns whether it did anything. */
    private boolean work() {
        readClock();
        long start = nowNanos;
        int work = turn();
        if (work == 0) {
            return false;
        }
        long end = clock.nanos();
        workedNanos += end - start;
        // A tick is no sign that more will come.
        if (work > 1 || !ticked) {
            pollWindow.adapt(start - lastWorkNanos);
            lastWorkNanos = end;
        }
        return true;
    }

    private void idle() {
        long pauseNanos = nowNanos - lastWorkNanos;
        if (pauseNanos < pollWindow.nanos() && (pauseNanos < PollWindow.SPIN_NANOS || !aPollerPrefersSleep())) {
            pause(pauseNanos);
            return;
        }
        for (int i = 0; i < pollers.size(); i++) {
            pollers.get(i).prepareToSleep();
        }
        asleep.set(true);
        int ready =
                work() ? 0 : epoll.await((int) Math.ceilDiv(timers.nextBefore(nextTickNanos) - nowNanos, 1_000_000));
        asleep.set(false);
        for (int i = 0; i < ready; i++) {
            dispatch(epoll.readyFd(i));
        }
    }

    private boolean aPollerPrefersSleep() {
        for (int i = 0; i < pollers.size(); i++) {
            if (pollers.get(i).prefersSleep()) {
                return true;
            }
        }
        return false;
    }

    /** With few processors, what the reactor waits for may need this one. A pinned reactor has been given its own. */
    @SuppressWarnings("ThreadPriorityCheck")
    private void pause(long soFarNanos) {
        if (pinned || soFarNanos < PollWindow.SPIN_NANOS) {
            Thread.onSpinWait();
        } else {
            Thread.yield();
        }
    }

    private void dispatch(int fd) {
        for (int i = 0; i < watches.size(); i++) {
            if (watches.get(i).fd() == fd) {
                watches.get(i).onReadable().run();
            }
        }
    }

    /** After a fault of ours that may have harmed more than one queue. It serves on until the process is replaced. */
    public void fail(Throwable thrown) {
        failure = thrown.toString();
        reportUnexpected(thrown);
    }

    /** Tells of a fault of ours, with the place where it was thrown. */
    public void reportUnexpected(Throwable thrown) {
        String trace = Arrays.stream(thrown.getStackTrace())
                .limit(8)
                .map(String::valueOf)
                .collect(Collectors.joining(" < "));
        events.emit(new Event(EventType.INTERNAL_ERROR, "reactor " + index, thrown.toString(), Map.of("at", trace)));
    }

    void stop() {
        execute(() -> running = false);
    }

    /**
     * Call it once the thread has ended. The pool stays mapped, because a hung disk may yet write to it and the process
     * is about to end.
     */
    void close() {
        asleep.set(false);
        epoll.close();
        wakeUp.close();
    }

    /** Any thread. By the reactors' clock; it advances every {@link #TICK_NANOS} while the reactor turns. */
    public long lastProgressNanos() {
        return lastTickNanos;
    }

    /** Any thread. The time spent on work, without idle polling, as of the last tick. */
    public long workedNanos() {
        return publishedWorkedNanos;
    }

    /** Any thread. The exception that escaped on this reactor, after which its state cannot be trusted. */
    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }
}
