package io.nvmeof.sys;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import java.lang.invoke.VarHandle;
import org.graalvm.nativeimage.c.function.CFunction;
import org.graalvm.nativeimage.c.function.CFunction.Transition;
import org.graalvm.word.Pointer;
import org.graalvm.word.WordFactory;

/** {@link Memory} as the native image has it. An image interprets the variable handles behind a segment's accessors. */
@TargetClass(Memory.class)
final class MemoryInImage {
    private MemoryInImage() {}

    @Substitute
    static byte getByte(long address) {
        return WordFactory.<Pointer>pointer(address).readByte(0);
    }

    @Substitute
    static short getShort(long address) {
        return WordFactory.<Pointer>pointer(address).readShort(0);
    }

    @Substitute
    static int getInt(long address) {
        return WordFactory.<Pointer>pointer(address).readInt(0);
    }

    @Substitute
    static long getLong(long address) {
        return WordFactory.<Pointer>pointer(address).readLong(0);
    }

    @Substitute
    static void putByte(long address, byte value) {
        WordFactory.<Pointer>pointer(address).writeByte(0, value);
    }

    @Substitute
    static void putShort(long address, short value) {
        WordFactory.<Pointer>pointer(address).writeShort(0, value);
    }

    @Substitute
    static void putInt(long address, int value) {
        WordFactory.<Pointer>pointer(address).writeInt(0, value);
    }

    @Substitute
    static void putLong(long address, long value) {
        WordFactory.<Pointer>pointer(address).writeLong(0, value);
    }

    @Substitute
    static int getIntAcquire(long address) {
        int value = getInt(address);
        VarHandle.acquireFence();
        return value;
    }

    @Substitute
    static void putIntRelease(long address, int value) {
        VarHandle.releaseFence();
        putInt(address, value);
    }

    @Substitute
    static void copy(long from, long to, long bytes) {
        Linked.memmove(to, from, bytes);
    }

    @Substitute
    static void zero(long address, long bytes) {
        Linked.memset(address, 0, bytes);
    }

    @Substitute
    static boolean equal(long first, long second, long bytes) {
        return Linked.memcmp(first, second, bytes) == 0;
    }

    /** The C library picks the widest instructions of the processor that it runs on, which the image's own loops cannot. */
    static final class Linked {
        private Linked() {}

        @CFunction(transition = Transition.NO_TRANSITION)
        static native void memmove(long to, long from, long bytes);

        @CFunction(transition = Transition.NO_TRANSITION)
        static native void memset(long address, int value, long bytes);

        @CFunction(transition = Transition.NO_TRANSITION)
        static native int memcmp(long first, long second, long bytes);
    }
}
