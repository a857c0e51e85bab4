package io.nvmeof.sys;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.nvmeof.bindings.LibcH;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Collections;

/**
 * The only way from the I/O path into C. On x86-64 a function ignores the arguments that it does not have, so these few
 * shapes serve all calls, and {@link HotCallsInImage} replaces just them. Pass 0 for an argument that is not there.
 */
public final class HotCalls {
    private static final FunctionDescriptor SYSCALL_DESCRIPTOR =
            FunctionDescriptor.of(JAVA_LONG, Collections.nCopies(7, JAVA_LONG).toArray(MemoryLayout[]::new));

    // None is linked as critical: a system call may sleep, and a provider may spin on a lock.
    private static final MethodHandle FUNCTION =
            NativeFunction.handle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
    private static final MethodHandle WIDE_FUNCTION = NativeFunction.handle(
            FunctionDescriptor.of(JAVA_INT, Collections.nCopies(6, JAVA_LONG).toArray(MemoryLayout[]::new)));
    private static final MethodHandle SYSCALL = NativeFunction.handle(
                    SYSCALL_DESCRIPTOR, Linker.Option.firstVariadicArg(1))
            .bindTo(LibcH.syscall.address());
    private static final MethodHandle SYSCALL_WITH_ERRNO = NativeFunction.handle(
                    SYSCALL_DESCRIPTOR, Linker.Option.captureCallState("errno"), Linker.Option.firstVariadicArg(1))
            .bindTo(LibcH.syscall.address());

    private HotCalls() {}

    /** Calls a generated {@code NAME$address()} or a function pointer, whose arguments are integers and pointers. */
    public static int call(MemorySegment function, long a, long b, long c, long d) {
        try {
            return (int) FUNCTION.invokeExact(function, a, b, c, d);
        } catch (Throwable thrown) {
            throw NativeFunction.unexpected(thrown);
        }
    }

    public static int call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        try {
            return (int) WIDE_FUNCTION.invokeExact(function, a, b, c, d, e, f);
        } catch (Throwable thrown) {
            throw NativeFunction.unexpected(thrown);
        }
    }

    /**
     * Makes a system call, and returns its result or the negated error number. The JVM allocates a few bytes to capture
     * that number until its optimising compiler has reached this method.
     */
    public static long syscall(int number, long a, long b, long c, long d, long e, long f) {
        try {
            MemorySegment state = NativeFunction.callState();
            long result = (long) SYSCALL_WITH_ERRNO.invokeExact(state, (long) number, a, b, c, d, e, f);
            return result == -1 ? -NativeFunction.errno(state) : result;
        } catch (Throwable thrown) {
            throw NativeFunction.unexpected(thrown);
        }
    }

    /** Returns -1 for any failure, and never allocates. */
    public static long syscallWithoutErrno(int number, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) SYSCALL.invokeExact((long) number, a, b, c, d, e, f);
        } catch (Throwable thrown) {
            throw NativeFunction.unexpected(thrown);
        }
    }
}
