package io.nvmeof.storage;

import static java.util.Objects.requireNonNull;

import io.nvmeof.reactor.Poller;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.reactor.Workers;
import io.nvmeof.sys.CompletionHandler;
import io.nvmeof.sys.Epoll;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rbd.RbdImage;
import io.nvmeof.sys.rbd.RbdQueue;
import java.lang.foreign.Arena;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Runs requests on Ceph's images. A reactor hands each to librbd, which queues it. librbd tells of completions by image
 * and not by caller, so one thread collects them all and sends each back to its reactor. It lasts as long as the process.
 */
public final class RbdEngine {
    private static final int SLOT_BITS = 20;
    private static final int FIRST_SLOTS = 64;

    /** One operation in flight, and its way back. */
    static final class Call implements Runnable {
        private final Lane lane;
        private final int tag;
        private @Nullable RbdStore store;
        private @Nullable StorageRequest request;
        private RbdQueue.Operation operation = RbdQueue.Operation.FLUSH;
        private int result;

        private Call(Lane lane, int tag) {
            this.lane = lane;
            this.tag = tag;
        }

        @Override
        public void run() {
            RbdStore from = requireNonNull(store);
            StorageRequest finished = requireNonNull(request);
            store = null;
            request = null;
            lane.free.push(this);
            from.onResult(finished, operation, result);
        }
    }

    /** One reactor's calls. It allocates only when more are in flight than ever before. */
    private static final class Lane implements Poller {
        final Reactor reactor;
        final long word = Arena.global().allocate(Long.BYTES, CACHE_LINE_BYTES).address();
        final ArrayDeque<Call> free = new ArrayDeque<>();

        @SuppressWarnings("VolatileArrayField") // Replaced whole, never changed.
        volatile Call[] calls = {};

        Lane(Reactor reactor) {
            this.reactor = reactor;
        }

        /** Completions come as messages. */
        @Override
        public int poll() {
            return 0;
        }

        /** librbd does the work on threads of its own, which need the processor more once several calls are in flight. */
        @Override
        public boolean prefersSleep() {
            return calls.length - free.size() > 1;
        }

        Call take() {
            if (calls.length == 0) {
                reactor.defer(() -> reactor.add(this));
            }
            if (free.isEmpty()) {
                Call[] more = Arrays.copyOf(calls, Math.max(FIRST_SLOTS, 2 * calls.length));
                for (int slot = calls.length; slot < more.length; slot++) {
                    more[slot] = new Call(this, (reactor.index() << SLOT_BITS) | slot);
                    free.add(more[slot]);
                }
                calls = more;
            }
            return free.pop();
        }
    }

    private static final int CACHE_LINE_BYTES = 64;

    private final List<Lane> lanes;
    private final Epoll epoll = new Epoll();
    private final CompletionHandler onCompletion = this::completed;
    private final Executor turnKeepers = Workers.upTo(16, "nvmeof-turn");

    /** A thread for each image that does not answer, or the leases of those that do would run out behind it. */
    private final Executor leaseKeepers = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("nvmeof-turn").daemon().factory());

    @SuppressWarnings("VolatileArrayField") // Replaced whole, never changed.
    private volatile @Nullable RbdStore[] byFd = {};

    RbdEngine(Reactors reactors) throws NativeException {
        lanes = reactors.all().stream().map(Lane::new).toList();
        Thread.ofPlatform().name("nvmeof-rbd").daemon().start(this::collect);
    }

    /**
     * Takes the image over, unless it fails.
     *
     * @param onClosed runs once the image is closed
     */
    public RbdStore open(RbdImage image, RbdStore.Turn turn, Runnable onClosed) throws NativeException {
        EventFd signal = new EventFd();
        try {
            RbdStore store = new RbdStore(this, image, signal, turn, onClosed);
            watch(signal.fd(), store);
            store.keepTurn(turn == RbdStore.Turn.LEASED ? leaseKeepers : turnKeepers);
            return store;
        } catch (NativeException | RuntimeException e) {
            signal.close();
            throw e;
        }
    }

    private synchronized void watch(int fd, RbdStore store) throws NativeException {
        epoll.add(fd);
        set(fd, store);
    }

    synchronized void unwatch(int fd) {
        epoll.remove(fd);
        set(fd, null);
    }

    private void set(int fd, @Nullable RbdStore store) {
        @Nullable RbdStore[] next = Arrays.copyOf(byFd, Math.max(byFd.length, fd + 1));
        next[fd] = store;
        byFd = next;
    }

    void start(RbdStore store, RbdQueue queue, RbdQueue.Operation operation, StorageRequest request, int bytes) {
        Lane lane = lanes.get(request.reactor.index());
        Call call = lane.take();
        call.store = store;
        call.request = request;
        call.operation = operation;
        int refusal = queue.start(operation, call.tag, request.offset, bytes, request.address, lane.word);
        if (refusal < 0) {
            completed(call.tag, refusal);
        }
    }

    private void collect() {
        long memory = Arena.global().allocate(RbdQueue.REAP_BYTES, Long.BYTES).address();
        while (true) {
            int ready = epoll.await(-1);
            @Nullable RbdStore[] stores = byFd;
            for (int i = 0; i < ready; i++) {
                RbdStore store = epoll.readyFd(i) < stores.length ? stores[epoll.readyFd(i)] : null;
                if (store != null) {
                    store.reap(memory, onCompletion);
                }
            }
        }
    }

    private void completed(int tag, int result) {
        Lane lane = lanes.get(tag >>> SLOT_BITS);
        Call call = lane.calls[tag & ((1 << SLOT_BITS) - 1)];
        call.result = result;
        lane.reactor.execute(call);
    }
}
