package io.nvmeof.host;

import io.nvmeof.sys.Memory;

/** A test host's end of one queue pair, real or simulated. */
public interface Wire extends AutoCloseable {
    int MEMORY_BYTES = 8 << 20;

    /** {@link #MEMORY_BYTES} that the target may read and write with {@link #key()}. */
    long memory();

    int key();

    /** Lets the target see a part of {@link #memory()} as it is now, and returns the address by which to name it. */
    default long share(long address, int bytes) {
        return address;
    }

    /** A part of {@link #memory()}, with what the target has written there. */
    default byte[] fetch(long address, int bytes) {
        return Memory.getBytes(address, bytes);
    }

    /** Sends a capsule that lies in {@link #memory()}. */
    void send(long address, int bytes);

    /** Returns the address of the next response, which is good until the next call, or 0 if none has come. */
    long poll();

    /** Lets the target work. Returns false once it is pointless to wait any longer. */
    boolean idle();

    boolean isConnected();

    @Override
    void close();
}
