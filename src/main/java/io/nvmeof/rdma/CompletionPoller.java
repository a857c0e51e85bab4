package io.nvmeof.rdma;

import io.nvmeof.reactor.Poller;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Verbs;
import io.nvmeof.sys.WorkRequests;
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

    private static final class CompletionQueue {
        final long handle;
        final AtomicInteger reserved = new AtomicInteger();
        boolean armed;
        int eventsTaken;

        CompletionQueue(long handle) {
            this.handle = handle;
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

        /** On the reactor, once the queue pair is destroyed: its last completions still take room until they are read. */
        void drainAndRelease() {
            for (int read = 0; read < capacity && poll(queue) == BATCH; ) {
                read += BATCH;
            }
            release();
        }
    }

    private final Verbs verbs;
    private final QueueTable table;
    private final Reactor reactor;
    private final long context;
    private final int capacity;
    private final Verbs.CompletionChannel channel;
    private final Arena arena;
    private final long completions;

    @SuppressWarnings("VolatileArrayField") // Replaced whole, never changed.
    private volatile CompletionQueue[] queues = {};

    CompletionPoller(RdmaTransport transport, Reactor reactor, long context, Verbs.DeviceLimits limits)
            throws NativeException {
        verbs = transport.verbs();
        table = transport.queues();
        this.reactor = reactor;
        this.context = context;
        capacity = Math.min(MAX_ENTRIES, limits.maxCompletions());
        channel = verbs.createChannel(context);
        arena = Arena.ofShared();
        completions = arena.allocate((long) BATCH * WorkRequests.COMPLETION_BYTES, Long.BYTES)
                .address();
    }

    void addCompletionQueue() throws NativeException {
        CompletionQueue[] more = Arrays.copyOf(queues, queues.length + 1);
        more[queues.length] = new CompletionQueue(verbs.createCompletionQueue(context, capacity, channel));
        queues = more;
    }

    Reservation reserve(int entries) throws NativeException {
        for (CompletionQueue queue : queues) {
            if (queue.reserved.get() + entries <= capacity) {
                return new Reservation(queue, entries);
            }
        }
        if (entries > capacity) {
            throw new NativeException("the device's completion queues are too small for this queue", Errno.ENOSPC);
        }
        addCompletionQueue();
        return reserve(entries);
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
        try {
            reactor.watch(channel.fd(), this::takeEvent);
        } catch (NativeException failure) {
            throw new IllegalStateException("A reactor cannot wait for its completions", failure);
        }
    }

    void stop() {
        reactor.remove(this);
        reactor.unwatch(channel.fd());
    }

    @Override
    public int poll() {
        int work = 0;
        for (CompletionQueue queue : queues) {
            work += poll(queue);
        }
        return work;
    }

    private int poll(CompletionQueue queue) {
        int count = Math.max(0, verbs.poll(queue.handle, BATCH, completions));
        for (int i = 0; i < count; i++) {
            long completion = completions + (long) i * WorkRequests.COMPLETION_BYTES;
            RdmaQueue owner = table.find(WorkRequests.completionId(completion));
            if (owner != null) {
                owner.onCompletion(completion);
            }
        }
        return count;
    }

    @Override
    public void prepareToSleep() {
        for (CompletionQueue queue : queues) {
            if (!queue.armed) {
                queue.armed = true;
                verbs.arm(queue.handle);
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
