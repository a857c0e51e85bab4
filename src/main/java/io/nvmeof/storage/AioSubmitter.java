package io.nvmeof.storage;

import io.nvmeof.sys.AioContext;
import io.nvmeof.sys.Memory;
import java.lang.foreign.Arena;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Submits those of one store's AIO operations that may have to wait, so that a hung or frozen disk holds up no other. It
 * has a thread only while there is work, and for a second after. Handing work to that thread does not allocate.
 */
final class AioSubmitter implements Runnable {
    private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int BATCH = 64;

    /** Waking a thread takes as long as a fast disk's read, so one submitter in the process may poll for this long first. */
    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(100);

    private static final AtomicBoolean POLLING = new AtomicBoolean();

    private final Executor threads;
    /** The newest first. */
    private final AtomicReference<AioEngine.@Nullable Slot> waiting = new AtomicReference<>();

    private final AtomicBoolean running = new AtomicBoolean();
    private final AtomicReference<@Nullable Thread> sleeper = new AtomicReference<>();
    private volatile boolean takesAll;

    AioSubmitter(Executor threads) {
        this.threads = threads;
    }

    /** Whether the store has turned out to take no transfer that may not wait. */
    boolean takesAll() {
        return takesAll;
    }

    void takeAll() {
        takesAll = true;
    }

    /** On any reactor. */
    void add(AioEngine.Slot slot) {
        do {
            slot.next = waiting.get();
        } while (!waiting.compareAndSet(slot.next, slot));
        if (!running.get() && running.compareAndSet(false, true)) {
            threads.execute(this);
        } else if (sleeper.get() != null) {
            LockSupport.unpark(sleeper.getAndSet(null));
        }
    }

    @Override
    public void run() {
        try (Arena arena = Arena.ofConfined()) {
            long list = arena.allocate((long) BATCH * Long.BYTES, Long.BYTES).address();
            var batch = new AioEngine.Slot[BATCH];
            do {
                while (awaitWork()) {
                    submitAll(takeOldestFirst(), batch, list);
                }
                running.set(false);
            } while (waiting.get() != null && running.compareAndSet(false, true));
        }
    }

    @SuppressWarnings("ThreadPriorityCheck")
    private void pollForWork() {
        if (waiting.get() == null && POLLING.compareAndSet(false, true)) {
            long end = System.nanoTime() + POLL_NANOS;
            while (waiting.get() == null && end - System.nanoTime() > 0) {
                Thread.yield();
            }
            POLLING.set(false);
        }
    }

    private boolean awaitWork() {
        pollForWork();
        long end = System.nanoTime() + LINGER_NANOS;
        for (long left = LINGER_NANOS; waiting.get() == null && left > 0; left = end - System.nanoTime()) {
            sleeper.set(Thread.currentThread());
            if (waiting.get() == null) {
                LockSupport.parkNanos(left);
            }
            sleeper.set(null);
        }
        return waiting.get() != null;
    }

    private AioEngine.@Nullable Slot takeOldestFirst() {
        AioEngine.Slot oldest = null;
        for (AioEngine.Slot slot = waiting.getAndSet(null), older; slot != null; slot = older) {
            older = slot.next;
            slot.next = oldest;
            oldest = slot;
        }
        return oldest;
    }

    /** A slot that has been submitted may be in another line already, so its successor is read before. */
    private static void submitAll(AioEngine.@Nullable Slot first, AioEngine.Slot[] batch, long list) {
        for (AioEngine.Slot slot = first; slot != null; ) {
            AioContext context = slot.context();
            int count = 0;
            for (; slot != null && count < BATCH && slot.context().equals(context); slot = slot.next) {
                Memory.putLong(list + (long) count * Long.BYTES, slot.block());
                batch[count++] = slot;
            }
            for (int done = 0; done < count; ) {
                int taken = context.submit(list + (long) done * Long.BYTES, count - done);
                if (taken == 0) {
                    batch[done++].onRefused();
                }
                done += taken;
            }
        }
    }
}
