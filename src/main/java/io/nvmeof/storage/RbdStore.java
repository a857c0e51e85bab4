package io.nvmeof.storage;

import io.nvmeof.sys.CompletionHandler;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rbd.Rados;
import io.nvmeof.sys.rbd.RbdImage;
import io.nvmeof.sys.rbd.RbdQueue;
import io.nvmeof.sys.rbd.RbdQueue.Operation;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An image of Ceph's. Once it has {@link #lapse lapsed} it fails every request with ENODEV, and must be opened again. No
 * data is lost by that: Ceph has every write that was acknowledged.
 */
public final class RbdStore implements BlockStore {
    /** How it holds the image's exclusive lock. */
    public enum Turn {
        NONE,
        HELD,
        /**
         * Another target may take it, and serve the same hosts. librbd answers a read of what it takes for a hole without
         * asking the cluster, so the store stops by itself before Ceph would give the lock away.
         */
        LEASED
    }

    private static final Duration RENEWAL = Duration.ofSeconds(2);

    /** Half of the time after which Ceph, by default, gives up on a client. */
    private static final long LEASE_NANOS = TimeUnit.SECONDS.toNanos(15);

    /** librbd's result is the length, and has to fit in an int. */
    private static final int PIECE_BYTES = 1 << 30;

    private static final int OBJECT_BYTES = 4 << 20;
    private static final String FENCED = "Ceph has taken its turn away";

    private final RbdEngine engine;
    private final RbdImage image;
    private final EventFd signal;
    private final RbdQueue queue;
    private final Turn turn;
    private final Runnable onClosed;
    private final StoreTraits traits;

    /** Unlike this object's own monitor, it is never held while the cluster is asked. */
    private final Object reaping = new Object();

    private volatile long sizeBytes;
    private volatile long confirmedNanos;
    private volatile @Nullable String lapse;
    private volatile boolean closed;

    RbdStore(RbdEngine engine, RbdImage image, EventFd signal, Turn turn, Runnable onClosed) throws NativeException {
        this.engine = engine;
        this.image = image;
        this.signal = signal;
        this.turn = turn;
        this.onClosed = onClosed;
        traits = new StoreTraits(512, 512, 512, 0, OBJECT_BYTES, false, Optional.of(image.id()));
        sizeBytes = image.sizeBytes();
        confirmTurn();
        queue = new RbdQueue(image, signal);
    }

    @Override
    public long sizeBytes() {
        return sizeBytes;
    }

    @Override
    public StoreTraits traits() {
        return traits;
    }

    /** Why it serves no more. Never hangs. */
    public Optional<String> lapse() {
        hasLapsedAt(System.nanoTime());
        return Optional.ofNullable(lapse);
    }

    private boolean hasLapsedAt(long nanos) {
        if (lapse == null && turn == Turn.LEASED && nanos - confirmedNanos > LEASE_NANOS) {
            lapse = "Ceph has not confirmed its turn in time";
        }
        return lapse != null;
    }

    @Override
    public void submit(StorageRequest request) {
        start(
                request,
                switch (request.operation) {
                    case READ -> Operation.READ;
                    case WRITE -> Operation.WRITE;
                    case FLUSH -> Operation.FLUSH;
                    case ZERO, ZERO_AND_DISCARD -> Operation.WRITE_ZEROES;
                    case DISCARD -> Operation.DISCARD;
                });
    }

    private void start(StorageRequest request, Operation operation) {
        if (hasLapsedAt(request.reactor.nowNanos())) {
            request.complete(Errno.ENODEV);
        } else {
            engine.start(this, queue, operation, request, (int) Math.min(request.bytes, PIECE_BYTES));
        }
    }

    void onResult(StorageRequest request, Operation operation, int result) {
        if (result == -Rados.BLOCKLISTED || result == -Errno.EROFS) {
            lapse = FENCED;
            request.complete(Errno.ENODEV);
        } else if (result < 0 || operation == Operation.FLUSH) {
            request.complete(Math.max(0, -result));
        } else if (request.bytes > PIECE_BYTES) {
            request.advance(PIECE_BYTES);
            start(request, operation);
        } else if (request.durable) {
            // The client asks for no cache, but an image's own settings can overrule that.
            start(request, Operation.FLUSH);
        } else {
            request.complete(0);
        }
    }

    void reap(long memory, CompletionHandler handler) {
        synchronized (reaping) {
            if (!closed) {
                signal.clear();
                queue.reap(memory, handler);
            }
        }
    }

    void keepTurn(Executor threads) {
        if (turn != Turn.NONE && !closed && lapse == null) {
            CompletableFuture.delayedExecutor(RENEWAL.toMillis(), TimeUnit.MILLISECONDS, threads)
                    .execute(() -> {
                        confirmTurn();
                        keepTurn(threads);
                    });
        }
    }

    private synchronized void confirmTurn() {
        long asked = System.nanoTime();
        try {
            if (closed || turn == Turn.NONE || image.holdsLock()) {
                confirmedNanos = asked;
            } else {
                lapse = FENCED;
            }
        } catch (NativeException e) {
            lapse = e.getMessage();
        }
    }

    @Override
    public synchronized void grow(long bytes) {
        try {
            long present = closed ? sizeBytes : image.sizeBytes();
            if (present < sizeBytes) {
                lapse = "its image has shrunk";
            }
            sizeBytes = Math.max(sizeBytes, present);
        } catch (NativeException e) {
            lapse = e.getMessage();
        }
    }

    /** It may be called again. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        lapse = "it is closed";
        synchronized (reaping) {
            closed = true;
        }
        engine.unwatch(signal.fd());
        image.close();
        signal.close();
        onClosed.run();
    }
}
