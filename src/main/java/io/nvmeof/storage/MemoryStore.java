package io.nvmeof.storage;

import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import java.util.Arrays;

/** Blocks in the process's memory, which takes room only as it is written. They are gone when it ends. */
final class MemoryStore implements BlockStore {
    /** Mapped piece by piece, so that growing moves nothing. */
    private static final long PIECE_BYTES = 1L << 30;

    @SuppressWarnings("VolatileArrayField") // Replaced whole, never changed.
    private volatile long[] pieces = {};

    private volatile long sizeBytes;

    @Override
    public long sizeBytes() {
        return sizeBytes;
    }

    @Override
    public StoreTraits traits() {
        return StoreTraits.PAGED;
    }

    @Override
    public void submit(StorageRequest request) {
        while (request.bytes > 0) {
            long within = request.offset % PIECE_BYTES;
            long stored = pieces[(int) (request.offset / PIECE_BYTES)] + within;
            long bytes = Math.min(request.bytes, PIECE_BYTES - within);
            switch (request.operation) {
                case READ -> Memory.copy(stored, request.address, bytes);
                case WRITE -> Memory.copy(request.address, stored, bytes);
                case ZERO, ZERO_AND_DISCARD, DISCARD -> clear(stored, stored + bytes);
                case FLUSH -> {}
            }
            request.advance(bytes);
        }
        request.complete(0);
    }

    private static void clear(long start, long end) {
        long firstPage = Memory.roundUpToPage(start);
        long pagesEnd = end - end % Memory.PAGE_BYTES;
        if (firstPage < pagesEnd && Libc.dropPages(firstPage, pagesEnd - firstPage)) {
            Memory.zero(start, firstPage - start);
            Memory.zero(pagesEnd, end - pagesEnd);
        } else {
            Memory.zero(start, end - start);
        }
    }

    @Override
    public synchronized void grow(long bytes) throws NativeException {
        while (pieces.length * PIECE_BYTES < bytes) {
            long[] more = Arrays.copyOf(pieces, pieces.length + 1);
            more[pieces.length] = Libc.mapSparse(PIECE_BYTES);
            pieces = more;
        }
        sizeBytes = Math.max(sizeBytes, bytes);
    }

    @Override
    public synchronized void close() {
        for (long piece : pieces) {
            Libc.unmap(piece, PIECE_BYTES);
        }
        pieces = new long[0];
    }
}
