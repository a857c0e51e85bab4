package io.nvmeof.reactor;

import io.nvmeof.sys.Libc;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Placement;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/**
 * One mapping, cut into buffers of four sizes. A buffer is contiguous, so one SGE and one system call move it, and
 * fixed sizes cannot fragment. One reactor uses a pool; other threads may read its figures, a little out of date.
 */
public final class BufferPool {
    public static final int MAX_BUFFER_BYTES = 1 << 20;
    public static final long MIN_SHARED_BYTES = 4L << 20;
    /** With this much, one host can have 32 of the largest commands in flight on one namespace. */
    public static final long AMPLE_SHARED_BYTES = 128L << 20;

    private static final int[] BUFFER_BYTES = {4 << 10, 32 << 10, 128 << 10, MAX_BUFFER_BYTES};
    /** Of the part that the three smaller sizes have together. */
    private static final int[] QUARTERS_OF_SMALL_PART = {1, 1, 2};

    /** With this much, one host can have 42 commands of 128 KiB in flight on one namespace. */
    private static final long AMPLE_SMALL_PART_BYTES = 32L << 20;

    static final int SIZE_CLASSES = BUFFER_BYTES.length;

    private final long address;
    private final long bytes;
    private final SizeClass[] classes = new SizeClass[SIZE_CLASSES];

    /**
     * @param endOfTurn runs a task later on the owning thread
     * @param oneHolder whether one host has the pool to itself
     * @param counts how many buffers there are of 4 KiB, 32 KiB, 128 KiB and 1 MiB
     */
    public BufferPool(Executor endOfTurn, boolean oneHolder, int... counts) throws NativeException {
        bytes = bytesFor(counts);
        address = Placement.mapForTransfers(bytes);
        long next = address;
        for (int i = 0; i < classes.length; i++) {
            classes[i] = new SizeClass(endOfTurn, oneHolder, i, next, BUFFER_BYTES[i], counts[i]);
            next += (long) counts[i] * BUFFER_BYTES[i];
        }
    }

    public static long bytesFor(int... counts) {
        return IntStream.range(0, SIZE_CLASSES)
                .mapToLong(i -> (long) counts[i] * BUFFER_BYTES[i])
                .sum();
    }

    /** The largest buffers get half of a small pool, and three quarters of an ample one. */
    static BufferPool shared(Executor endOfTurn, long bytes) throws NativeException {
        long small = Math.max(Math.min(bytes / 2, AMPLE_SMALL_PART_BYTES), bytes / 4);
        int[] counts = new int[SIZE_CLASSES];
        Arrays.setAll(counts, i -> {
            long part = i < QUARTERS_OF_SMALL_PART.length ? small / 4 * QUARTERS_OF_SMALL_PART[i] : bytes - small;
            return Math.toIntExact(part / BUFFER_BYTES[i]);
        });
        return new BufferPool(endOfTurn, false, counts);
    }

    public Account openAccount() {
        return new Account();
    }

    /** What one user of the pool holds and waits for. */
    public final class Account {
        private final SizeClass.Share[] shares = new SizeClass.Share[classes.length];

        private Account() {
            Arrays.setAll(shares, i -> classes[i].new Share());
        }

        /** Whether it neither holds a buffer nor waits for one. */
        public boolean isIdle() {
            for (SizeClass.Share share : shares) {
                if (!share.isIdle()) {
                    return false;
                }
            }
            return true;
        }

        SizeClass.Share shareFor(int wantedBytes) {
            int index = 0;
            while (BUFFER_BYTES[index] < wantedBytes) {
                index++;
            }
            return shares[index];
        }
    }

    public long address() {
        return address;
    }

    public boolean contains(long buffer) {
        return buffer >= address && buffer < address + bytes;
    }

    /** Whether no buffer is held or waited for. */
    public boolean isIdle() {
        for (SizeClass size : classes) {
            if (size.usedBytes() != 0 || size.waiting() != 0) {
                return false;
            }
        }
        return true;
    }

    public long capacityBytes() {
        return bytes;
    }

    public long usedBytes() {
        return Arrays.stream(classes).mapToLong(SizeClass::usedBytes).sum();
    }

    /** How many commands wait for a buffer now. */
    public int waiting() {
        return Arrays.stream(classes).mapToInt(SizeClass::waiting).sum();
    }

    /** How many commands have ever had to wait. */
    public long waits() {
        return Arrays.stream(classes).mapToLong(SizeClass::waits).sum();
    }

    /** Call it only when neither an adapter nor the kernel can still reach a buffer. */
    public void unmap() {
        Libc.unmap(address, bytes);
    }
}
