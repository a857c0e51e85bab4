package io.nvmeof.sys;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import java.lang.foreign.MemorySegment;
import org.graalvm.nativeimage.c.function.CFunction;
import org.graalvm.nativeimage.c.function.CFunction.Transition;
import org.graalvm.nativeimage.c.function.CFunctionPointer;
import org.graalvm.nativeimage.c.function.InvokeCFunctionPointer;
import org.graalvm.nativeimage.c.type.CIntPointer;
import org.graalvm.word.WordFactory;

/** {@link HotCalls} as the native image has it. An image interprets the method handles that are made at run time. */
@TargetClass(HotCalls.class)
final class HotCallsInImage {
    private HotCallsInImage() {}

    @Substitute
    static int call(MemorySegment function, long a, long b, long c, long d) {
        Function pointer = WordFactory.pointer(function.address());
        return pointer.invoke(a, b, c, d);
    }

    @Substitute
    static int call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        WideFunction pointer = WordFactory.pointer(function.address());
        return pointer.invoke(a, b, c, d, e, f);
    }

    /** A thread that meets a collection on its way back waits in pthread functions, which leave {@code errno} alone. */
    @Substitute
    static long syscall(int number, long a, long b, long c, long d, long e, long f) {
        long result = Linked.syscall(number, a, b, c, d, e, f);
        return result == -1 ? -Linked.errnoLocation().read() : result;
    }

    @Substitute
    static long syscallWithoutErrno(int number, long a, long b, long c, long d, long e, long f) {
        return Linked.syscall(number, a, b, c, d, e, f);
    }

    interface Function extends CFunctionPointer {
        @InvokeCFunctionPointer
        int invoke(long a, long b, long c, long d);
    }

    interface WideFunction extends CFunctionPointer {
        @InvokeCFunctionPointer
        int invoke(long a, long b, long c, long d, long e, long f);
    }

    static final class Linked {
        private Linked() {}

        @CFunction
        static native long syscall(long number, long a, long b, long c, long d, long e, long f);

        @CFunction(value = "__errno_location", transition = Transition.NO_TRANSITION)
        static native CIntPointer errnoLocation();
    }
}
