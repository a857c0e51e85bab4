package io.nvmeof.storage;

import static java.util.Objects.requireNonNull;

import io.nvmeof.reactor.Reactor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one reactor's transfers into pieces that a device takes whole, and runs them side by side. The block layer splits
 * no request that may not wait, and the kernel would issue each larger one again from a thread. Its objects are used
 * again, so it allocates only when more are in flight than ever before.
 */
final class Splitter {
    /** Past this many, the pieces cost more than the kernel's thread. */
    static final int MAX_PIECES = 16;

    private final Reactor reactor;
    private final ArrayDeque<Whole> idle = new ArrayDeque<>();

    Splitter(Reactor reactor) {
        this.reactor = reactor;
    }

    /** Completes the request once every piece has ended, with the first error of any. */
    void submit(BlockStore store, StorageRequest request, int pieceBytes) {
        (idle.isEmpty() ? new Whole() : idle.pop()).submit(store, request, pieceBytes);
    }

    private final class Whole {
        private final List<StorageRequest> pieces = new ArrayList<>();
        private @Nullable StorageRequest request;
        private int unfinished;
        private int errno;

        void submit(BlockStore store, StorageRequest whole, int pieceBytes) {
            int count = (int) Math.ceilDiv(whole.bytes, pieceBytes);
            while (pieces.size() < count) {
                pieces.add(new StorageRequest(reactor, this::onPiece));
            }
            request = whole;
            unfinished = count;
            errno = 0;
            for (int i = 0; i < count; i++) {
                long at = (long) i * pieceBytes;
                long bytes = Math.min(pieceBytes, whole.bytes - at);
                store.submit(pieces.get(i)
                        .set(whole.operation, whole.offset + at, bytes, whole.address + at, whole.durable));
            }
        }

        private void onPiece(int outcome) {
            errno = errno == 0 ? outcome : errno;
            if (--unfinished == 0) {
                StorageRequest finished = requireNonNull(request);
                request = null;
                idle.push(this);
                finished.complete(errno);
            }
        }
    }
}
