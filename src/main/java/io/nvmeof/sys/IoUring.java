package io.nvmeof.sys;

import io.nvmeof.bindings.LibcH;
import io.nvmeof.bindings.UringH;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.function.IntConsumer;

/** One io_uring, used by one thread. Preparing, submitting and reaping do not allocate. */
public final class IoUring implements AutoCloseable {
    private static final int COMPLETIONS_PER_SUBMISSION_SLOT = 8;
    private static final int MAX_KERNEL_WORKERS = 1024;

    private final int fd;
    private final int submissionSlots;
    private final int completionMask;
    private final long rings;
    private final long ringsBytes;
    private final long entries;
    private final long submissionHead;
    private final long submissionTail;
    private final long submissionFlags;
    private final long completionHead;
    private final long completionTail;
    private final long completions;

    private int tail;
    private long registeredStart;
    private long registeredEnd;

    public IoUring(int slots) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long params =
                    arena.allocate(UringH.sizeof__io_uring_params(), Long.BYTES).address();
            fd = setUp(slots, params);
            submissionSlots = Memory.getInt(params + UringH.io_uring_params__sq_entries());
            completionMask = Memory.getInt(params + UringH.io_uring_params__cq_entries()) - 1;
            int indexArray = Memory.getInt(params + UringH.io_uring_params__sq_array());
            ringsBytes = indexArray + (long) submissionSlots * Integer.BYTES;
            long mapped = 0;
            try {
                // This feature came last of those that we need: one mapping, no dropped completions, fallocate.
                if ((Memory.getInt(params + UringH.io_uring_params__features()) & UringH.IORING_FEAT_FAST_POLL())
                        == 0) {
                    throw new NativeException("io_uring needs Linux 5.7 or later", Errno.ENOSYS);
                }
                mapped = Libc.mapShared(fd, UringH.IORING_OFF_SQ_RING(), ringsBytes);
                entries = Libc.mapShared(fd, UringH.IORING_OFF_SQES(), entriesBytes());
            } catch (NativeException failure) {
                if (mapped != 0) {
                    Libc.unmap(mapped, ringsBytes);
                }
                Libc.close(fd);
                throw failure;
            }
            rings = mapped;
            submissionHead = rings + Memory.getInt(params + UringH.io_uring_params__sq_head());
            submissionTail = rings + Memory.getInt(params + UringH.io_uring_params__sq_tail());
            submissionFlags = rings + Memory.getInt(params + UringH.io_uring_params__sq_flags());
            completionHead = rings + Memory.getInt(params + UringH.io_uring_params__cq_head());
            completionTail = rings + Memory.getInt(params + UringH.io_uring_params__cq_tail());
            completions = rings + Memory.getInt(params + UringH.io_uring_params__cq_cqes());
            for (int slot = 0; slot < submissionSlots; slot++) {
                Memory.putInt(rings + indexArray + (long) slot * Integer.BYTES, slot);
            }

            // By default a ring has four workers a CPU, which one hung disk would take from all the others.
            long limits = arena.allocateFrom(ValueLayout.JAVA_INT, MAX_KERNEL_WORKERS, 0)
                    .address();
            Libc.syscall(UringH.SYS_io_uring_register(), fd, UringH.IORING_REGISTER_IOWQ_MAX_WORKERS(), limits, 2);
        }
    }

    /** Since Linux 5.19 the kernel can set a flag for a completion, where it would interrupt the polling thread. */
    private static int setUp(int slots, long params) throws NativeException {
        long flags = params + UringH.io_uring_params__flags();
        Memory.putInt(params + UringH.io_uring_params__cq_entries(), slots * COMPLETIONS_PER_SUBMISSION_SLOT);
        Memory.putInt(
                flags,
                UringH.IORING_SETUP_CQSIZE() | UringH.IORING_SETUP_COOP_TASKRUN() | UringH.IORING_SETUP_TASKRUN_FLAG());
        long ring = Libc.syscall(UringH.SYS_io_uring_setup(), slots, params);
        if (ring >= 0) {
            return (int) ring;
        }
        Memory.putInt(flags, UringH.IORING_SETUP_CQSIZE());
        return (int) Libc.syscallChecked("io_uring_setup", UringH.SYS_io_uring_setup(), slots, params);
    }

    private long entriesBytes() {
        return (long) submissionSlots * UringH.sizeof__io_uring_sqe();
    }

    /** Readable while there are completions to reap. */
    public int fd() {
        return fd;
    }

    /** Spares the kernel from pinning this memory for each transfer. After a refusal, transfers work as before. */
    public void registerBuffer(long address, long bytes) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long vector = arena.allocate(LibcH.sizeof__iovec(), Long.BYTES).address();
            Memory.putLong(vector + LibcH.iovec__iov_base(), address);
            Memory.putLong(vector + LibcH.iovec__iov_len(), bytes);
            Libc.syscallChecked(
                    "io_uring_register",
                    UringH.SYS_io_uring_register(),
                    fd,
                    UringH.IORING_REGISTER_BUFFERS(),
                    vector,
                    1);
            registeredStart = address;
            registeredEnd = address + bytes;
        }
    }

    /** Whether one more operation can be prepared before the next {@link #submit()}. */
    public boolean hasRoom() {
        return unsubmitted() < submissionSlots;
    }

    public int unsubmitted() {
        return tail - Memory.getIntAcquire(submissionHead);
    }

    public void prepareRead(int tag, int file, long offset, long address, int bytes) {
        prepare(
                tag,
                isRegistered(address) ? UringH.IORING_OP_READ_FIXED() : UringH.IORING_OP_READ(),
                file,
                offset,
                address,
                bytes,
                0);
    }

    public void prepareWrite(int tag, int file, long offset, long address, int bytes, boolean durable) {
        int opcode = isRegistered(address) ? UringH.IORING_OP_WRITE_FIXED() : UringH.IORING_OP_WRITE();
        prepare(tag, opcode, file, offset, address, bytes, durable ? LibcH.RWF_DSYNC() : 0);
    }

    public void prepareDataSync(int tag, int file) {
        prepare(tag, UringH.IORING_OP_FSYNC(), file, 0, 0, 0, UringH.IORING_FSYNC_DATASYNC());
    }

    public void prepareFallocate(int tag, int file, int mode, long offset, long bytes) {
        // The kernel takes the length from the address field, and the mode from the length field.
        prepare(tag, UringH.IORING_OP_FALLOCATE(), file, offset, bytes, mode, 0);
    }

    private boolean isRegistered(long address) {
        return address >= registeredStart && address < registeredEnd;
    }

    /** Sets every field that any of our operations uses; the rest stay zero. */
    private void prepare(int tag, int opcode, int file, long offset, long address, int length, int flags) {
        long entry = entry(tail++);
        Memory.putByte(entry + UringH.io_uring_sqe__opcode(), (byte) opcode);
        Memory.putInt(entry + UringH.io_uring_sqe__fd(), file);
        Memory.putLong(entry + UringH.io_uring_sqe__off(), offset);
        Memory.putLong(entry + UringH.io_uring_sqe__addr(), address);
        Memory.putInt(entry + UringH.io_uring_sqe__len(), length);
        Memory.putInt(entry + UringH.io_uring_sqe__rw_flags(), flags);
        Memory.putLong(entry + UringH.io_uring_sqe__user_data(), tag);
    }

    /** Makes no system call unless there is something to do. What the kernel does not take now waits for the next call. */
    public void submit() throws NativeException {
        int count = unsubmitted();
        boolean completionsWait =
                (Memory.getIntAcquire(submissionFlags) & (UringH.IORING_SQ_CQ_OVERFLOW() | UringH.IORING_SQ_TASKRUN()))
                        != 0;
        if (count == 0 && !completionsWait) {
            return;
        }
        Memory.putIntRelease(submissionTail, tail);
        long flags = completionsWait ? UringH.IORING_ENTER_GETEVENTS() : 0;
        if (HotCalls.syscallWithoutErrno(UringH.SYS_io_uring_enter(), fd, count, 0, flags, 0, 0) < 0) {
            // The quick call does not capture the error number, so a slow one asks again.
            Libc.syscallChecked("io_uring_enter", UringH.SYS_io_uring_enter(), fd, unsubmitted(), 0, flags, 0, 0);
        }
    }

    /** Takes back the operations that the kernel has not taken, and passes on their tags in order. */
    public void withdraw(IntConsumer tags) {
        int end = tail;
        tail -= unsubmitted();
        Memory.putIntRelease(submissionTail, tail);
        for (int slot = tail; slot != end; slot++) {
            tags.accept((int) Memory.getLong(entry(slot) + UringH.io_uring_sqe__user_data()));
        }
    }

    private long entry(int slot) {
        return entries + (long) (slot & (submissionSlots - 1)) * UringH.sizeof__io_uring_sqe();
    }

    /** Whether the kernel holds completions that only {@link #submit()} can bring into the ring. */
    public boolean hasOverflowed() {
        return (Memory.getIntAcquire(submissionFlags) & UringH.IORING_SQ_CQ_OVERFLOW()) != 0;
    }

    /** Returns how many completions it passed on. */
    public int reap(CompletionHandler handler) {
        int head = Memory.getInt(completionHead);
        int count = Memory.getIntAcquire(completionTail) - head;
        for (int i = 0; i < count; i++) {
            long entry = completions + (long) (head & completionMask) * UringH.sizeof__io_uring_cqe();
            int tag = (int) Memory.getLong(entry + UringH.io_uring_cqe__user_data());
            int result = Memory.getInt(entry + UringH.io_uring_cqe__res());
            Memory.putIntRelease(completionHead, ++head);
            handler.completed(tag, result);
        }
        return count;
    }

    @Override
    public void close() {
        Libc.unmap(entries, entriesBytes());
        Libc.unmap(rings, ringsBytes);
        Libc.close(fd);
    }
}
