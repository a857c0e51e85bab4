package io.nvmeof.sys.rdma;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * A downcall wants its target as a segment. Keeping the few that providers have means that no call allocates one,
 * whether or not the compiler would have removed it.
 */
final class FunctionPointers {
    @SuppressWarnings("VolatileArrayField") // Replaced whole, never changed.
    private static volatile MemorySegment[] known = {};

    private FunctionPointers() {}

    static MemorySegment segment(long address) {
        for (MemorySegment function : known) {
            if (function.address() == address) {
                return function;
            }
        }
        return remember(address);
    }

    private static synchronized MemorySegment remember(long address) {
        MemorySegment function = MemorySegment.ofAddress(address);
        MemorySegment[] more = Arrays.copyOf(known, known.length + 1);
        more[known.length] = function;
        known = more;
        return function;
    }
}
