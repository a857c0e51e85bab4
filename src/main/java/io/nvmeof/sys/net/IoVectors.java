package io.nvmeof.sys.net;

import io.nvmeof.bindings.LibcH;
import io.nvmeof.bindings.SocketsH;
import io.nvmeof.sys.Memory;
import java.util.Objects;

/** A list of pieces of memory that one system call sends or fills, in memory that its owner provides. */
public final class IoVectors {
    private static final int HEADER_BYTES = SocketsH.sizeof__msghdr();
    private static final int VECTOR_BYTES = LibcH.sizeof__iovec();

    private final long header;
    private final int capacity;
    private int count;

    /** @param zeroed {@link #bytesFor} the capacity */
    public IoVectors(long zeroed, int capacity) {
        header = zeroed;
        this.capacity = capacity;
        Memory.putLong(header + SocketsH.msghdr__msg_iov(), vector(0));
    }

    public static int bytesFor(int capacity) {
        return HEADER_BYTES + capacity * VECTOR_BYTES;
    }

    public boolean isEmpty() {
        return count == 0;
    }

    public void clear() {
        count = 0;
    }

    public void add(long address, long bytes) {
        set(Objects.checkIndex(count, capacity), address, bytes);
        count++;
    }

    /** Takes a transferred part off the front. */
    public void advance(long bytes) {
        int done = 0;
        long left = bytes;
        while (done < count && left >= length(done)) {
            left -= length(done++);
        }
        count -= done;
        if (count > 0) {
            set(done, Memory.getLong(vector(done) + LibcH.iovec__iov_base()) + left, length(done) - left);
            Memory.copy(vector(done), vector(0), (long) count * VECTOR_BYTES);
        }
    }

    long message() {
        Memory.putLong(header + SocketsH.msghdr__msg_iovlen(), count);
        return header;
    }

    private void set(int index, long address, long bytes) {
        Memory.putLong(vector(index) + LibcH.iovec__iov_base(), address);
        Memory.putLong(vector(index) + LibcH.iovec__iov_len(), bytes);
    }

    private long length(int index) {
        return Memory.getLong(vector(index) + LibcH.iovec__iov_len());
    }

    private long vector(int index) {
        return header + HEADER_BYTES + (long) index * VECTOR_BYTES;
    }
}
