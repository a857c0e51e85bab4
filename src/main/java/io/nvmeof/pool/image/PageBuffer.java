package io.nvmeof.pool.image;

import io.nvmeof.sys.Memory;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;

/** Memory that direct I/O and a socket can both use. It is freed only once nothing refers to it, so neither can outlive it. */
public record PageBuffer(ByteBuffer bytes, long address) implements AutoCloseable {
    public static final int BYTES = 1 << 20;
    private static final BlockingQueue<PageBuffer> SPARE = new ArrayBlockingQueue<>(8);

    public static PageBuffer take() {
        PageBuffer spare = SPARE.poll();
        if (spare != null) {
            spare.bytes.clear();
            return spare;
        }
        ByteBuffer bytes = ByteBuffer.allocateDirect(BYTES + Memory.PAGE_BYTES)
                .alignedSlice(Memory.PAGE_BYTES)
                .slice(0, BYTES);
        return new PageBuffer(bytes, MemorySegment.ofBuffer(bytes).address());
    }

    /** Lets another use it. Call it once at most. */
    @Override
    public void close() {
        var _ = SPARE.offer(this);
    }
}
