package io.nvmeof.rdma;

import io.nvmeof.reactor.Poller;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.Verbs;
import io.nvmeof.sys.rdma.WorkRequests;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One reactor's completion queues on one device. The connection manager's thread makes and destroys them; the reactor
 * polls them between {@link #start} and {@link #stop}. There is one, until its queue pairs outgrow it.
 */
final class CompletionPoller implements Poller {
    private static final int MAX_ENTRIES = 32_767;
    private static final int BATCH = 64;

    /** With this much on its way in, the wire stays busy through a wake-up, and a soft device needs the processor. */
    static final int BACKLOG_BYTES = 256 << 10;

    private static final class CompletionQueue {
        final long handle;
        final int capacity;
        final AtomicInteger reserved = new AtomicInteger();
        boolean armed;
        int eventsTaken;

        CompletionQueue(long handle, int capacity) {
            this.handle = handle;
            this.capacity = capacity;
        }
    }

    /** Room for all the completions of one queue pair. */
    final class Reservation {
        private final CompletionQueue queue;
        private int entries;

        private Reservation(CompletionQueue queue, int entries) {
            this.queue = queue;
            this.entries = entries;
            queue.reserved.addAndGet(entries);
        }

        long completionQueue() {
            return queue.handle;
        }

        void release() {
            queue.reserved.addAndGet(-entries);
            entries = 0;
        }

        /** On the reactor, once the queue pair is destroyed. If it was not drained, its completions still take room. */
        void clearAndRelease() {
            for (int read = 0; read < queue.capacity && poll(queue) == BATCH; ) {
                read += BATCH;
            }
            release();
        }
    }

    private final Verbs verbs;
    private final QueueSlots table;
    private final Reactor reactor;
    private final long context;
    private final DataPath.Faults faults;
    private final Drains drains;
    private final Runnable tick;
    private final Verbs.CompletionChannel channel;
    private final Arena arena;
    private final long completions;

    @SuppressWarnings("VolatileArrayField") // Replaced whole, never changed.
    private volatile CompletionQueue[] queues = {};

    /** The size that each completion queue is first asked for. */
    private final int capacity;
    /** On the reactor. */
    private boolean polling = true;

    private long incomingBytes;

    CompletionPoller(
            RdmaDataPath dataPath, Reactor reactor, long context, Verbs.DeviceLimits limits, DataPath.Faults faults)
            throws NativeException {
        verbs = dataPath.verbs();
        table = dataPath.slots();
        this.reactor = reactor;
        this.context = context;
        this.faults = faults;
        drains = new Drains(Vendor.of(limits), this::giveUp);
        tick = drains::tick;
        capacity = Math.min(MAX_ENTRIES, limits.maxCompletions());
        channel = verbs.createChannel(context);
        arena = Arena.ofShared();
        completions = arena.allocate((long) BATCH * WorkRequests.COMPLETION_BYTES, Long.BYTES)
                .address();
    }

    /** Chelsio's driver needs a queue's memory in one physical piece, so it may refuse a size that it advertises. */
    void addCompletionQueue() throws NativeException {
        for (int entries = capacity; ; entries /= 2) {
            try {
                CompletionQueue[] more = Arrays.copyOf(queues, queues.length + 1);
                more[queues.length] = new CompletionQueue(
                        verbs.createCompletionQueue(context, entries, channel, reactor.index()), entries);
                queues = more;
                return;
            } catch (NativeException refusal) {
                boolean tooLarge = refusal.errno() == Errno.ENOMEM || refusal.errno() == Errno.EINVAL;
                if (!tooLarge || entries / 2 < QueueShape.MOST_COMPLETIONS) {
                    throw refusal;
                }
            }
        }
    }

    /** @param entries of a {@link QueueShape} that was agreed for this device, so that a new queue has room for them */
    Reservation reserve(int entries) throws NativeException {
        for (CompletionQueue queue : queues) {
            if (queue.reserved.get() + entries <= queue.capacity) {
                return new Reservation(queue, entries);
            }
        }
        addCompletionQueue();
        return new Reservation(queues[queues.length - 1], entries);
    }

    Drains drains() {
        return drains;
    }

    void destroy() {
        for (CompletionQueue queue : queues) {
            verbs.destroyCompletionQueue(queue.handle, queue.eventsTaken);
        }
        verbs.destroyChannel(channel);
        arena.close();
    }

    void start() {
        reactor.add(this);
        reactor.addTicker(tick);
        try {
            reactor.watch(channel.fd(), this::takeEvent);
        } catch (NativeException failure) {
            throw new IllegalStateException("A reactor cannot wait for its completions", failure);
        }
    }

    void stop() {
        polling = false;
        reactor.remove(this);
        reactor.removeTicker(tick);
        reactor.unwatch(channel.fd());
    }

    private void giveUp(String what) {
        if (polling) {
            polling = false;
            faults.report(what);
        }
    }

    @Override
    public int poll() {
        int work = 0;
        for (CompletionQueue queue : queues) {
            if (queue.reserved.get() != 0) {
                work += poll(queue);
            }
        }
        return work;
    }

    private int poll(CompletionQueue queue) {
        int count = polling ? verbs.poll(queue.handle, BATCH, completions) : 0;
        if (count < 0) {
            // The provider has dropped what it had read so far, and nothing tells whose that was.
            giveUp("a poll of its completions failed with " + count);
            return 1;
        }
        for (int i = 0; i < count; i++) {
            long completion = completions + (long) i * WorkRequests.COMPLETION_BYTES;
            RdmaQueue owner = table.find(WorkRequests.completionId(completion));
            if (owner != null) {
                owner.onCompletion(completion);
            }
        }
        return count;
    }

    /** Counts data that hosts have been asked for; negative once it has come, or never will. */
    void addIncoming(long bytes) {
        incomingBytes += bytes;
    }

    long incomingBytes() {
        return incomingBytes;
    }

    @Override
    public boolean prefersSleep() {
        return incomingBytes >= BACKLOG_BYTES;
    }

    @Override
    public void prepareToSleep() {
        for (CompletionQueue queue : queues) {
            if (polling && !queue.armed) {
                queue.armed = true;
                int result = verbs.arm(queue.handle);
                if (result != 0) {
                    giveUp("it refused to announce completions: " + Errno.describe(Math.abs(result)));
                }
            }
        }
    }

    private void takeEvent() {
        long fired = verbs.takeEvent(channel, completions);
        for (CompletionQueue queue : queues) {
            if (queue.handle == fired) {
                queue.armed = false;
                queue.eventsTaken++;
            }
        }
    }
}
