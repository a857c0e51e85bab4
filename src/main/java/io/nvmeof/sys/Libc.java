package io.nvmeof.sys;

import static io.nvmeof.bindings.LibcH.F_GETFL;
import static io.nvmeof.bindings.LibcH.F_SETFL;
import static io.nvmeof.bindings.LibcH.MADV_DONTNEED;
import static io.nvmeof.bindings.LibcH.MAP_ANONYMOUS;
import static io.nvmeof.bindings.LibcH.MAP_NORESERVE;
import static io.nvmeof.bindings.LibcH.MAP_PRIVATE;
import static io.nvmeof.bindings.LibcH.MAP_SHARED;
import static io.nvmeof.bindings.LibcH.O_NONBLOCK;
import static io.nvmeof.bindings.LibcH.PROT_READ;
import static io.nvmeof.bindings.LibcH.PROT_WRITE;
import static io.nvmeof.bindings.LibcH.RLIMIT_MEMLOCK;
import static io.nvmeof.bindings.LibcH.SYS_fcntl;
import static io.nvmeof.bindings.LibcH.SYS_getrlimit;
import static io.nvmeof.bindings.LibcH.SYS_madvise;
import static io.nvmeof.bindings.LibcH.SYS_sched_setaffinity;
import static io.nvmeof.bindings.LibcH.close$address;
import static io.nvmeof.bindings.LibcH.close$descriptor;
import static io.nvmeof.bindings.LibcH.mmap$address;
import static io.nvmeof.bindings.LibcH.mmap$descriptor;
import static io.nvmeof.bindings.LibcH.munmap$address;
import static io.nvmeof.bindings.LibcH.munmap$descriptor;
import static io.nvmeof.bindings.LibcH.rlimit__rlim_cur;
import static io.nvmeof.bindings.LibcH.sizeof__rlimit;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** The few calls of the C library that several wrappers share. */
public final class Libc {
    private static final NativeFunction CLOSE = NativeFunction.of("close", close$address(), close$descriptor());
    private static final NativeFunction MMAP = NativeFunction.of("mmap", mmap$address(), mmap$descriptor());
    private static final NativeFunction MUNMAP = NativeFunction.of("munmap", munmap$address(), munmap$descriptor());

    private Libc() {}

    /** Makes a system call, and returns its result or the negated error number. */
    public static long syscall(int number, long... arguments) {
        long[] all = Arrays.copyOf(arguments, 6);
        return HotCalls.syscall(number, all[0], all[1], all[2], all[3], all[4], all[5]);
    }

    public static long syscallChecked(String name, int number, long... arguments) throws NativeException {
        long result = syscall(number, arguments);
        if (result < 0) {
            throw Errno.failure(name, (int) -result);
        }
        return result;
    }

    /** Linux frees the descriptor whatever {@code close} returns. */
    public static void close(int fd) {
        CLOSE.call(fd);
    }

    public static void setNonBlocking(int fd) throws NativeException {
        addStatusFlags(fd, O_NONBLOCK());
    }

    static void addStatusFlags(int fd, int flags) throws NativeException {
        long present = syscallChecked("fcntl", SYS_fcntl(), fd, F_GETFL());
        syscallChecked("fcntl", SYS_fcntl(), fd, F_SETFL(), present | flags);
    }

    /** Zeroed, page-aligned memory, which takes no room until it is touched or registered. */
    public static long mapAnonymous(long bytes) throws NativeException {
        return MMAP.callChecked(0, bytes, PROT_READ() | PROT_WRITE(), MAP_PRIVATE() | MAP_ANONYMOUS(), -1, 0);
    }

    /** Like {@link #mapAnonymous}, and not counted against the machine's memory until it is touched. */
    public static long mapSparse(long bytes) throws NativeException {
        int flags = MAP_PRIVATE() | MAP_ANONYMOUS() | MAP_NORESERVE();
        return MMAP.callChecked(0, bytes, PROT_READ() | PROT_WRITE(), flags, -1, 0);
    }

    static long mapShared(int fd, long offset, long bytes) throws NativeException {
        return MMAP.callChecked(0, bytes, PROT_READ() | PROT_WRITE(), MAP_SHARED(), fd, offset);
    }

    public static void unmap(long address, long bytes) {
        MUNMAP.call(address, bytes);
    }

    /** Gives whole pages of an anonymous mapping back to the kernel. They read as zeros afterwards. */
    public static boolean dropPages(long address, long bytes) {
        return syscall(SYS_madvise(), address, bytes, MADV_DONTNEED()) == 0;
    }

    public static void pinThisThread(int cpu) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(ValueLayout.JAVA_LONG, cpu / Long.SIZE + 1L);
            mask.setAtIndex(ValueLayout.JAVA_LONG, cpu / Long.SIZE, 1L << (cpu % Long.SIZE));
            syscallChecked("sched_setaffinity", SYS_sched_setaffinity(), 0, mask.byteSize(), mask.address());
        }
    }

    /** The process's {@code memlock} limit in bytes, or a negative number if it has none. */
    public static long lockedMemoryLimit() {
        try (Arena arena = Arena.ofConfined()) {
            long limit = arena.allocate(sizeof__rlimit(), Long.BYTES).address();
            return syscall(SYS_getrlimit(), RLIMIT_MEMLOCK(), limit) < 0
                    ? -1
                    : Memory.getLong(limit + rlimit__rlim_cur());
        }
    }
}
