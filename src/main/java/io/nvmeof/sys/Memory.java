package io.nvmeof.sys;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Native memory by address, in the machine's byte order. One segment of global scope spans the address space, so an
 * access costs no allocation and no liveness check. Nothing protects a caller who passes a wrong address. What the
 * I/O path calls here has a twin in {@link MemoryInImage}.
 */
public final class Memory {
    public static final int PAGE_BYTES = 4096;
    public static final int ZEROS_BYTES = 1 << 20;
    /** A source of zeros for the kernel and for adapters. Nothing may write there. */
    public static final long ZEROS =
            Arena.global().allocate(ZEROS_BYTES, PAGE_BYTES).address();

    private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
    private static final VarHandle ORDERED_INT = JAVA_INT.varHandle().withInvokeExactBehavior();

    private Memory() {}

    public static byte getByte(long address) {
        return ALL.get(JAVA_BYTE, address);
    }

    public static short getShort(long address) {
        return ALL.get(JAVA_SHORT_UNALIGNED, address);
    }

    public static int getInt(long address) {
        return ALL.get(JAVA_INT_UNALIGNED, address);
    }

    public static long getLong(long address) {
        return ALL.get(JAVA_LONG_UNALIGNED, address);
    }

    public static void putByte(long address, byte value) {
        ALL.set(JAVA_BYTE, address, value);
    }

    public static void putShort(long address, short value) {
        ALL.set(JAVA_SHORT_UNALIGNED, address, value);
    }

    public static void putInt(long address, int value) {
        ALL.set(JAVA_INT_UNALIGNED, address, value);
    }

    public static void putLong(long address, long value) {
        ALL.set(JAVA_LONG_UNALIGNED, address, value);
    }

    static int getIntAcquire(long address) {
        return (int) ORDERED_INT.getAcquire(ALL, address);
    }

    static void putIntRelease(long address, int value) {
        ORDERED_INT.setRelease(ALL, address, value);
    }

    public static void copy(long from, long to, long bytes) {
        MemorySegment.copy(ALL, from, ALL, to, bytes);
    }

    public static void zero(long address, long bytes) {
        // A copy from a page that stays in the cache is faster than MemorySegment.fill, and needs no slice.
        for (long done = 0; done < bytes; done += PAGE_BYTES) {
            copy(ZEROS, address + done, Math.min(PAGE_BYTES, bytes - done));
        }
    }

    public static boolean equal(long first, long second, long bytes) {
        return MemorySegment.mismatch(ALL, first, first + bytes, ALL, second, second + bytes) < 0;
    }

    public static byte[] getBytes(long address, int bytes) {
        return slice(address, bytes).toArray(JAVA_BYTE);
    }

    /** Reads a string that ends in a zero byte. */
    public static String getString(long address) {
        return ALL.getString(address);
    }

    /** A view with bounds checks, for code off the I/O path. */
    public static MemorySegment slice(long address, long bytes) {
        return ALL.asSlice(address, bytes);
    }

    public static long roundUpToPage(long bytes) {
        return Math.ceilDiv(bytes, PAGE_BYTES) * PAGE_BYTES;
    }
}
