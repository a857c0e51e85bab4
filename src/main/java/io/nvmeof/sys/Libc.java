package io.nvmeof.sys;

import io.nvmeof.bindings.LibcH;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** The few calls of the C library that several wrappers share. */
public final class Libc {
    private static final NativeFunction CLOSE =
            NativeFunction.of("close", LibcH.close$address(), LibcH.close$descriptor());
    private static final NativeFunction MMAP = NativeFunction.of("mmap", LibcH.mmap$address(), LibcH.mmap$descriptor());
    private static final NativeFunction MUNMAP =
            NativeFunction.of("munmap", LibcH.munmap$address(), LibcH.munmap$descriptor());

    /** For the 8,192 CPUs that Linux can have. */
    private static final int CPU_MASK_BYTES = 1024;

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
        addStatusFlags(fd, LibcH.O_NONBLOCK());
    }

    static void addStatusFlags(int fd, int flags) throws NativeException {
        long present = syscallChecked("fcntl", LibcH.SYS_fcntl(), fd, LibcH.F_GETFL());
        syscallChecked("fcntl", LibcH.SYS_fcntl(), fd, LibcH.F_SETFL(), present | flags);
    }

    /** Zeroed, page-aligned memory, which takes no room until it is touched or registered. */
    public static long mapAnonymous(long bytes) throws NativeException {
        return MMAP.callChecked(
                0, bytes, LibcH.PROT_READ() | LibcH.PROT_WRITE(), LibcH.MAP_PRIVATE() | LibcH.MAP_ANONYMOUS(), -1, 0);
    }

    /** Like {@link #mapAnonymous}, and not counted against the machine's memory until it is touched. */
    public static long mapSparse(long bytes) throws NativeException {
        int flags = LibcH.MAP_PRIVATE() | LibcH.MAP_ANONYMOUS() | LibcH.MAP_NORESERVE();
        return MMAP.callChecked(0, bytes, LibcH.PROT_READ() | LibcH.PROT_WRITE(), flags, -1, 0);
    }

    static long mapShared(int fd, long offset, long bytes) throws NativeException {
        return MMAP.callChecked(0, bytes, LibcH.PROT_READ() | LibcH.PROT_WRITE(), LibcH.MAP_SHARED(), fd, offset);
    }

    public static void unmap(long address, long bytes) {
        MUNMAP.call(address, bytes);
    }

    /** Gives whole pages of an anonymous mapping back to the kernel. They read as zeros afterwards. */
    public static boolean dropPages(long address, long bytes) {
        return syscall(LibcH.SYS_madvise(), address, bytes, LibcH.MADV_DONTNEED()) == 0;
    }

    public static void pinThisThread(int cpu) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocate(ValueLayout.JAVA_LONG, cpu / Long.SIZE + 1L);
            mask.setAtIndex(ValueLayout.JAVA_LONG, cpu / Long.SIZE, 1L << (cpu % Long.SIZE));
            syscallChecked("sched_setaffinity", LibcH.SYS_sched_setaffinity(), 0, mask.byteSize(), mask.address());
        }
    }

    /** Gives this thread the CPUs of the process, in place of those of the thread that started it. */
    public static void unpinThisThread() {
        try (Arena arena = Arena.ofConfined()) {
            long mask = arena.allocate(CPU_MASK_BYTES, Long.BYTES).address();
            if (syscall(LibcH.SYS_sched_getaffinity(), ProcessHandle.current().pid(), CPU_MASK_BYTES, mask) > 0) {
                syscall(LibcH.SYS_sched_setaffinity(), 0, CPU_MASK_BYTES, mask);
            }
        }
    }

    /** The process's {@code memlock} limit in bytes, or a negative number if it has none. */
    public static long lockedMemoryLimit() {
        try (Arena arena = Arena.ofConfined()) {
            long limit = arena.allocate(LibcH.sizeof__rlimit(), Long.BYTES).address();
            return syscall(LibcH.SYS_getrlimit(), LibcH.RLIMIT_MEMLOCK(), limit) < 0
                    ? -1
                    : Memory.getLong(limit + LibcH.rlimit__rlim_cur());
        }
    }
}
