package io.nvmeof.storage;

import static java.util.Objects.requireNonNull;

import io.nvmeof.reactor.Poller;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.AioContext;
import io.nvmeof.sys.CompletionHandler;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A reactor's Linux AIO, for where io_uring is denied. Submitting there can wait for the disk, so the reactor submits
 * only what the kernel promises not to wait for, and leaves the rest to the store's {@link AioSubmitter}. All completions
 * come to the reactor. What AIO cannot do, or has no room for, runs on threads.
 */
final class AioEngine implements IoEngine, Poller {
    /** They count against {@code fs.aio-max-nr}, by default 65,536 for the whole machine. */
    static final int SLOTS = 1024;

    /** One operation in flight. */
    final class Slot implements Runnable {
        private final int tag;
        private @Nullable FileCall call;
        private boolean mayNotWait;

        /** In a submitter's line. */
        @Nullable
        Slot next;

        private Slot(int tag) {
            this.tag = tag;
        }

        AioContext context() {
            return context;
        }

        long block() {
            return context.block(tag);
        }

        /** Any thread. The kernel would not take it. */
        void onRefused() {
            reactor.execute(this);
        }

        /** A blocking call either works, or tells what is wrong. */
        @Override
        public void run() {
            THREADS.start(release(this));
        }
    }

    private final Reactor reactor;
    private final EventFd signal = new EventFd();
    private final AioContext context;
    private final CompletionHandler onCompletion = this::completed;
    private final Slot[] slots = new Slot[SLOTS];
    private final ArrayDeque<Slot> free = new ArrayDeque<>(SLOTS);
    private final ArrayDeque<Slot> unsubmitted = new ArrayDeque<>(SLOTS);
    private final Arena arena;
    private final long list;
    private boolean closed;

    AioEngine(Reactor reactor) throws NativeException {
        this.reactor = reactor;
        try {
            context = new AioContext(SLOTS, signal);
        } catch (NativeException refusal) {
            signal.close();
            throw refusal;
        }
        arena = Arena.ofShared();
        list = arena.allocate((long) SLOTS * Long.BYTES, Long.BYTES).address();
        Arrays.setAll(slots, Slot::new);
        free.addAll(Arrays.asList(slots));
        reactor.watch(signal.fd(), signal::clear);
        reactor.add(this);
    }

    @Override
    public void start(FileCall call) {
        if (closed || free.isEmpty() || !call.suitsAio()) {
            THREADS.start(call);
            return;
        }
        Slot slot = free.pop();
        slot.call = call;
        FileStore store = call.store();
        boolean transfer = call.kind != FileCall.Kind.DATA_SYNC;
        // Whatever its flags say, a file's transfer waits for room in the disk's queue, and a write for a thaw too.
        if (transfer && (!store.isDevice() || store.submitter().takesAll())) {
            handOver(slot);
            return;
        }
        call.prepareOn(context, slot.tag);
        slot.mayNotWait = transfer;
        if (transfer) {
            context.forbidWaiting(slot.tag);
        }
        unsubmitted.add(slot);
        if (IoEngine.disksRunDry(unsubmitted.size(), SLOTS - free.size())) {
            submit();
        }
    }

    private void handOver(Slot slot) {
        FileCall call = requireNonNull(slot.call);
        slot.mayNotWait = false;
        call.prepareOn(context, slot.tag);
        call.store().submitter().add(slot);
    }

    @Override
    public int poll() {
        if (free.size() == SLOTS) {
            return 0;
        }
        int count = unsubmitted.size();
        if (count > 0) {
            submit();
        }
        return count + context.reap(onCompletion);
    }

    private void submit() {
        int count = unsubmitted.size();
        for (int i = 0; i < count; i++) {
            Memory.putLong(list + (long) i * Long.BYTES, unsubmitted.element().block());
            unsubmitted.add(unsubmitted.remove());
        }
        while (!unsubmitted.isEmpty()) {
            int left = unsubmitted.size();
            int taken = context.submit(list + (long) (count - left) * Long.BYTES, left);
            if (taken == 0) {
                onRefused(unsubmitted.remove());
            }
            for (int i = 0; i < taken; i++) {
                unsubmitted.remove();
            }
        }
        reactor.readClock();
    }

    private void onRefused(Slot slot) {
        if (slot.mayNotWait) {
            // Its file system or driver makes no such promise.
            requireNonNull(slot.call).store().submitter().takeAll();
            handOver(slot);
        } else {
            slot.run();
        }
    }

    private void completed(int tag, int result) {
        Slot slot = slots[tag];
        if (slot.mayNotWait && result == -Errno.EOPNOTSUPP) {
            onRefused(slot);
        } else if (slot.mayNotWait && result == -Errno.EAGAIN) {
            handOver(slot);
        } else {
            release(slot).finish(result);
        }
    }

    private FileCall release(Slot slot) {
        FileCall call = requireNonNull(slot.call);
        slot.call = null;
        free.push(slot);
        return call;
    }

    /** With a call in flight the context is left to the end of the process, as a hung disk would hold the reactor here. */
    @Override
    public void close() {
        closed = true;
        reactor.remove(this);
        reactor.unwatch(signal.fd());
        if (free.size() == SLOTS) {
            context.close();
            signal.close();
            arena.close();
        }
    }
}
