package io.nvmeof.host;

/** A test host's end of one queue pair, real or simulated. */
public interface Wire extends AutoCloseable {
    int MEMORY_BYTES = 8 << 20;

    /** {@link #MEMORY_BYTES} that the target may read and write with {@link #key()}. */
    long memory();

    int key();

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
