package io.nvmeof.sys;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.AddressLayout;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;

/**
 * A C function from the generated bindings, with every argument and the result as a {@code long}, and with
 * {@code errno} captured, which jextract's own wrappers do not do. A call allocates; the I/O path uses
 * {@link HotCalls} instead.
 */
public final class NativeFunction {
    private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO_OFFSET = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final ThreadLocal<MemorySegment> THREAD_CALL_STATE =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(CALL_STATE));

    private final String name;
    private final MethodHandle spreader;

    private NativeFunction(String name, MethodHandle downcall) {
        int arguments = downcall.type().parameterCount() - 1;
        MethodType allLongs = MethodType.methodType(long.class, Collections.nCopies(arguments, long.class))
                .insertParameterTypes(0, MemorySegment.class);
        this.name = name;
        this.spreader = MethodHandles.explicitCastArguments(downcall, allLongs).asSpreader(long[].class, arguments);
    }

    /** Takes the generated {@code NAME$address()} and {@code NAME$descriptor()}. */
    public static NativeFunction of(String name, MemorySegment address, FunctionDescriptor descriptor) {
        return new NativeFunction(
                name,
                handle(descriptor, Linker.Option.captureCallState("errno")).bindTo(address));
    }

    /** A downcall that takes the function's address first, and passes pointers as {@code long}. */
    static MethodHandle handle(FunctionDescriptor descriptor, Linker.Option... options) {
        MemoryLayout[] arguments = descriptor.argumentLayouts().stream()
                .map(NativeFunction::pointerAsLong)
                .toArray(MemoryLayout[]::new);
        FunctionDescriptor plain = descriptor
                .returnLayout()
                .map(result -> FunctionDescriptor.of(pointerAsLong(result), arguments))
                .orElseGet(() -> FunctionDescriptor.ofVoid(arguments));
        return Linker.nativeLinker().downcallHandle(plain, options);
    }

    private static MemoryLayout pointerAsLong(MemoryLayout layout) {
        return layout instanceof AddressLayout ? JAVA_LONG : layout;
    }

    /** What this thread's last call left in {@code errno}. */
    public static int errno() {
        return errno(callState());
    }

    /** Where this thread's calls capture {@code errno}. */
    static MemorySegment callState() {
        return THREAD_CALL_STATE.get();
    }

    public static int errno(MemorySegment callState) {
        return Memory.getInt(callState.address() + ERRNO_OFFSET);
    }

    /** A downcall throws nothing checked, although its handle declares that it may. */
    static RuntimeException unexpected(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }

    /** Returns the result as it is, or 0 for a function that has none. */
    public long call(long... arguments) {
        try {
            return (long) spreader.invokeExact(callState(), arguments);
        } catch (Throwable thrown) {
            throw unexpected(thrown);
        }
    }

    /** For a function that fails with -1 and {@code errno}. */
    public long callChecked(long... arguments) throws NativeException {
        long result = call(arguments);
        if (result == -1) {
            throw Errno.failure(name, errno());
        }
        return result;
    }

    /** For a function that fails with a null pointer and {@code errno}. */
    public long callForPointer(long... arguments) throws NativeException {
        long result = call(arguments);
        if (result == 0) {
            throw Errno.failure(name, errno());
        }
        return result;
    }

    /**
     * For a function that returns 0 or the error number, as most verbs do. Some providers negate the number,
     * which librdmacm then puts in {@code errno} as it is, and some return -1 with {@code errno}.
     */
    public void callForStatus(long... arguments) throws NativeException {
        int result = (int) call(arguments);
        if (result != 0) {
            throw Errno.failure(name, Math.abs(result == -1 ? errno() : result));
        }
    }
}
