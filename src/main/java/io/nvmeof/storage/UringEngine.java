package io.nvmeof.storage;

import static java.util.Objects.requireNonNull;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.reactor.Poller;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.CompletionHandler;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.IoUring;
import io.nvmeof.sys.LockedMemory;
import io.nvmeof.sys.NativeException;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A reactor's io_uring. Calls gather while the disks have work, and one system call submits them. Those that the kernel will not
 * take run on threads instead.
 */
final class UringEngine implements IoEngine, Poller {
    private static final int RING_SLOTS = 512;

    private final Reactor reactor;
    private final EventSink events;
    private final IoUring ring = new IoUring(RING_SLOTS);
    private final CompletionHandler onCompletion = this::completed;
    private final ArrayDeque<FileCall> backlog = new ArrayDeque<>();

    /** By tag. It grows, because a fixed number could all be taken by one hung disk. */
    private @Nullable FileCall[] inFlight = new FileCall[0];

    private int[] freeTags = new int[0];
    private int freeCount;
    /** Registering pins the pool, so it is left until a file or device is first used. */
    private boolean poolOffered;

    private boolean shortageReported;
    private volatile boolean broken;

    /** On the reactor, to whose thread the kernel ties the ring's workers. */
    UringEngine(Reactor reactor, EventSink events) throws NativeException {
        this.events = events;
        this.reactor = reactor;
        reactor.watch(ring.fd(), () -> {});
        reactor.add(this);
        addTags();
    }

    @Override
    public void start(FileCall call) {
        if (broken) {
            THREADS.start(call);
            return;
        }
        if (!poolOffered) {
            poolOffered = true;
            registerPool();
        }
        if (ring.hasRoom() && backlog.isEmpty()) {
            prepare(call);
            if (IoEngine.disksRunDry(ring.unsubmitted(), inFlight.length - freeCount)) {
                submit();
            }
        } else {
            backlog.add(call);
        }
    }

    private void registerPool() {
        long bytes = reactor.pool().capacityBytes();
        try {
            // The kernel counts the pool a second time, against the limit that the hosts' queues have to fit in.
            if (!LockedMemory.canSpare(bytes)) {
                throw new NativeException("the memlock limit is too low", Errno.ENOMEM);
            }
            ring.registerBuffer(reactor.pool().address(), bytes);
        } catch (NativeException refusal) {
            report("its buffers are not registered with io_uring", refusal);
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
        submit();
        while (!backlog.isEmpty() && ring.hasRoom()) {
            prepare(backlog.remove());
        }

        return submitted + ring.reap(onCompletion);
    }

    private void submit() {
        try {
            boolean any = ring.unsubmitted() > 0;
            ring.submit();
            if (any) {
                reactor.readClock();
            }
        } catch (NativeException refusal) {
            divert(refusal);
        }
    }

    private void divert(NativeException refusal) {
        int errno = refusal.errno();
        boolean passing =
                errno == Errno.EAGAIN || errno == Errno.EBUSY || errno == Errno.EINTR || errno == Errno.ENOMEM;
        if (!passing && !broken) {
            broken = true;
            report("io_uring has failed, and files and devices run on a thread pool until a restart", refusal);
        } else if (passing && !shortageReported) {
            shortageReported = true;
            report("io_uring is short of resources, and what it refuses runs on a thread pool", refusal);
        }
        ring.withdraw(tag -> THREADS.start(release(tag)));
        while (!backlog.isEmpty()) {
            THREADS.start(backlog.remove());
        }
        if (!passing && ring.hasOverflowed() && reactor.failure().isEmpty()) {
            // Nothing else can fetch those completions, so only a restart ends their commands.
            reactor.fail(refusal);
        }
    }

    private void report(String what, Exception cause) {
        events.emit(new Event(
                EventType.STORAGE_FALLBACK,
                "reactor " + reactor.index(),
                what + ", which is slower (" + cause.getMessage() + ")"));
    }

    /** Any thread. */
    boolean works() {
        return !broken;
    }

    private void completed(int tag, int result) {
        release(tag).finish(result);
    }

    private FileCall release(int tag) {
        FileCall call = requireNonNull(inFlight[tag]);
        inFlight[tag] = null;
        freeTags[freeCount++] = tag;
        return call;
    }

    @Override
    public void close() {
        reactor.remove(this);
        reactor.unwatch(ring.fd());
        ring.close();
    }
}
