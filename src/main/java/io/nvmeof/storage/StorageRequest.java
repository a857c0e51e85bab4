package io.nvmeof.storage;

import io.nvmeof.reactor.Reactor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One operation on a store. It is made once, belongs to one reactor, and is used again and again. */
public final class StorageRequest {
    public enum Operation {
        READ,
        WRITE,
        FLUSH,
        /** Afterwards the range reads as zeros, and keeps its disk space if it can. */
        ZERO,
        /** Afterwards the range reads as zeros, and gives up its disk space if it can. */
        ZERO_AND_DISCARD,
        /** A hint: a store that cannot discard succeeds. */
        DISCARD
    }

    final Reactor reactor;
    private final IntConsumer onComplete;

    Operation operation = Operation.FLUSH;
    long offset;
    long bytes;
    long address;
    boolean durable;

    /** For the stores that this request visits, which keep their own part of it here from one operation to the next. */
    @Nullable
    Object attachment;

    /** @param onComplete takes 0 or an error number */
    public StorageRequest(Reactor reactor, IntConsumer onComplete) {
        this.reactor = reactor;
        this.onComplete = onComplete;
    }

    /**
     * @param address the buffer of a read or a write
     * @param durable whether a change must have reached stable media when the request completes
     */
    public StorageRequest set(Operation operation, long offset, long bytes, long address, boolean durable) {
        this.operation = operation;
        this.offset = offset;
        this.bytes = bytes;
        this.address = address;
        this.durable = durable;
        return this;
    }

    public StorageRequest setFlush() {
        return set(Operation.FLUSH, 0, 0, 0, false);
    }

    public Operation operation() {
        return operation;
    }

    public void complete(int errno) {
        onComplete.accept(errno);
    }

    /** Takes a transferred part off the front. */
    void advance(long done) {
        offset += done;
        address += done;
        bytes -= done;
    }
}
