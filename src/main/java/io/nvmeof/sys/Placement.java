package io.nvmeof.sys;

import io.nvmeof.bindings.LibcH;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Where memory lies, and in pages of what size. */
public final class Placement {
    public static final int NO_NODE = -1;

    private static final long HUGE_PAGE_BYTES = 2 << 20;

    private Placement() {}

    /**
     * Like {@link Libc#mapAnonymous}, in transparent huge pages as far as the kernel has them. An adapter then needs
     * fewer translations, and a disk fewer segments. Reserved huge pages are left to those who reserved them.
     */
    public static long mapForTransfers(long bytes) throws NativeException {
        long mapped = Libc.mapAnonymous(bytes + HUGE_PAGE_BYTES);
        long aligned = Math.ceilDiv(mapped, HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
        if (aligned > mapped) {
            Libc.unmap(mapped, aligned - mapped);
        }
        Libc.unmap(aligned + bytes, mapped + HUGE_PAGE_BYTES - aligned);
        Libc.syscall(LibcH.SYS_madvise(), aligned, bytes, LibcH.MADV_HUGEPAGE());
        return aligned;
    }

    /** Gives an unused mapping its pages now, from the calling thread's NUMA node. No seccomp profile forbids this way. */
    public static void takeHere(long address, long bytes) {
        for (long at = 0; at < bytes; at += Memory.PAGE_BYTES) {
            Memory.putByte(address + at, (byte) 0);
        }
    }

    /** The NUMA node that the calling thread runs on. */
    public static int thisNode() throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long node = arena.allocate(Integer.BYTES, Integer.BYTES).address();
            Libc.syscallChecked("getcpu", LibcH.SYS_getcpu(), 0, node);
            return Memory.getInt(node);
        }
    }

    /** Asks that an unused mapping get its pages from a node, whoever touches it. It is only a wish, and may be denied. */
    public static void prefer(int node, long address, long bytes) {
        if (node == NO_NODE) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            // The kernel reads one bit less than it is told.
            MemorySegment nodes = arena.allocate(ValueLayout.JAVA_LONG, node / Long.SIZE + 2L);
            nodes.setAtIndex(ValueLayout.JAVA_LONG, node / Long.SIZE, 1L << (node % Long.SIZE));
            Libc.syscall(LibcH.SYS_mbind(), address, bytes, LibcH.MPOL_PREFERRED(), nodes.address(), node + 2L, 0);
        }
    }
}
