package io.nvmeof.storage;

import static java.util.Objects.requireNonNull;

import io.nvmeof.reactor.Poller;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.IoUring;
import io.nvmeof.sys.NativeException;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A reactor's io_uring. Calls gather during a turn, and one system call submits them. */
final class UringEngine implements IoEngine, Poller {
    private static final int RING_SLOTS = 512;

    private final Reactor reactor;
    private final IoUring ring = new IoUring(RING_SLOTS);
    private final IoUring.CompletionHandler onCompletion = this::completed;
    private final ArrayDeque<FileCall> backlog = new ArrayDeque<>();

    /** By tag. It grows, because a fixed number could all be taken by one hung disk. */
    private @Nullable FileCall[] inFlight = new FileCall[0];

    private int[] freeTags = new int[0];
    private int freeCount;
    /** Registering pins the pool, so it is left until a file or device is first used. */
    private boolean poolOffered;

    /** On the reactor, to whose thread the kernel ties the ring's workers. */
    UringEngine(Reactor reactor) throws NativeException {
        this.reactor = reactor;
        reactor.watch(ring.fd(), () -> {});
        reactor.add(this);
        addTags();
    }

    @Override
    public void start(FileCall call) {
        if (!poolOffered) {
            poolOffered = true;
            ring.tryRegisterBuffer(reactor.pool().address(), reactor.pool().capacityBytes());
        }
        if (ring.hasRoom() && backlog.isEmpty()) {
            prepare(call);
        } else {
            backlog.add(call);
        }
    }

    private void prepare(FileCall call) {
        if (freeCount == 0) {
            addTags();
        }
        int tag = freeTags[--freeCount];
        inFlight[tag] = call;
        call.prepareOn(ring, tag);
    }

    private void addTags() {
        int had = inFlight.length;
        inFlight = Arrays.copyOf(inFlight, Math.max(RING_SLOTS, had * 2));
        freeTags = new int[inFlight.length];
        for (int tag = had; tag < inFlight.length; tag++) {
            freeTags[freeCount++] = tag;
        }
    }

    @Override
    public int poll() {
        if (freeCount == inFlight.length) {
            return 0;
        }
        int submitted = ring.unsubmitted();
        ring.submit();
        while (!backlog.isEmpty() && ring.hasRoom()) {
            prepare(backlog.remove());
        }
        if (submitted > 0) {
            reactor.readClock();
        }
        return submitted + ring.reap(onCompletion);
    }

    private void completed(int tag, int result) {
        FileCall call = requireNonNull(inFlight[tag]);
        inFlight[tag] = null;
        freeTags[freeCount++] = tag;
        call.finish(result);
    }

    void close() {
        reactor.remove(this);
        reactor.unwatch(ring.fd());
        ring.close();
    }
}
