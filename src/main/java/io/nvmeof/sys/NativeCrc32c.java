package io.nvmeof.sys;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** The JDK's CRC32C over native memory. One thread uses it, and it allocates only when it meets a new GiB of addresses. */
public final class NativeCrc32c {
    /** The most that one sum may cover. */
    private static final int MAX_BYTES = 16 << 20;

    private static final int WINDOW_SHIFT = 30;

    private final CRC32C crc = new CRC32C();
    private long[] starts = {};
    private ByteBuffer[] windows = {};

    public int of(long address, int bytes) {
        long start = address >>> WINDOW_SHIFT << WINDOW_SHIFT;
        int offset = (int) (address - start);
        crc.reset();
        crc.update(windowAt(start).clear().limit(offset + bytes).position(offset));
        return (int) crc.getValue();
    }

    /** The JDK takes native memory only as a ByteBuffer, and making one for each sum would allocate. */
    private ByteBuffer windowAt(long start) {
        int known = starts.length;
        for (int i = 0; i < known; i++) {
            if (starts[i] == start) {
                return windows[i];
            }
        }
        return addWindow(start);
    }

    private ByteBuffer addWindow(long start) {
        int known = starts.length;
        starts = Arrays.copyOf(starts, known + 1);
        windows = Arrays.copyOf(windows, known + 1);
        starts[known] = start;
        windows[known] = Memory.slice(start, (1 << WINDOW_SHIFT) + MAX_BYTES).asByteBuffer();
        return windows[known];
    }
}
