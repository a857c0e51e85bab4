package io.nvmeof.sys;

import io.nvmeof.bindings.AioH;
import io.nvmeof.bindings.LibcH;
import java.lang.foreign.Arena;

/**
 * One context of Linux AIO, with a numbered control block for each operation that may be in flight. One thread prepares
 * and reaps, and any thread may submit. None of that allocates.
 */
public final class AioContext implements AutoCloseable {
    private static final int RING_MAGIC = 0xa10a10a1;

    private final long ring;
    private final int ringEntries;
    private final long blocks;
    private final long blocksBytes;

    /** @param signal is signalled at each completion */
    public AioContext(int operations, EventFd signal) throws NativeException {
        blocksBytes = (long) operations * AioH.sizeof__iocb();
        blocks = Libc.mapAnonymous(blocksBytes);
        try (Arena arena = Arena.ofConfined()) {
            long id = arena.allocate(Long.BYTES, Long.BYTES).address();
            Libc.syscallChecked("io_setup", AioH.SYS_io_setup(), operations, id);
            ring = Memory.getLong(id);
        } catch (NativeException failure) {
            Libc.unmap(blocks, blocksBytes);
            throw failure;
        }
        if (Memory.getInt(ring + AioH.aio_ring__magic()) != RING_MAGIC
                || Memory.getInt(ring + AioH.aio_ring__incompat_features()) != 0) {
            close();
            throw new NativeException("the kernel's AIO ring has an unknown layout", Errno.ENOSYS);
        }
        ringEntries = Memory.getInt(ring + AioH.aio_ring__nr());
        for (int tag = 0; tag < operations; tag++) {
            Memory.putLong(block(tag) + AioH.iocb__aio_data(), tag);
            Memory.putInt(block(tag) + AioH.iocb__aio_flags(), AioH.IOCB_FLAG_RESFD());
            Memory.putInt(block(tag) + AioH.iocb__aio_resfd(), signal.fd());
        }
    }

    /** The address of an operation's control block. */
    public long block(int tag) {
        return blocks + (long) tag * AioH.sizeof__iocb();
    }

    public void prepareRead(int tag, int file, long offset, long address, int bytes) {
        prepare(tag, AioH.IOCB_CMD_PREAD(), file, offset, address, bytes, 0);
    }

    public void prepareWrite(int tag, int file, long offset, long address, int bytes, boolean durable) {
        prepare(tag, AioH.IOCB_CMD_PWRITE(), file, offset, address, bytes, durable ? LibcH.RWF_DSYNC() : 0);
    }

    /** The kernel makes the call on a worker of its own, so submitting it never waits. */
    public void prepareDataSync(int tag, int file) {
        prepare(tag, AioH.IOCB_CMD_FDSYNC(), file, 0, 0, 0, 0);
    }

    private void prepare(int tag, int opcode, int file, long offset, long address, int bytes, int flags) {
        long block = block(tag);
        Memory.putShort(block + AioH.iocb__aio_lio_opcode(), (short) opcode);
        Memory.putInt(block + AioH.iocb__aio_fildes(), file);
        Memory.putLong(block + AioH.iocb__aio_offset(), offset);
        Memory.putLong(block + AioH.iocb__aio_buf(), address);
        Memory.putLong(block + AioH.iocb__aio_nbytes(), bytes);
        Memory.putInt(block + AioH.iocb__aio_rw_flags(), flags);
    }

    /** Has a prepared transfer end with EAGAIN where submitting it would have to wait. */
    public void forbidWaiting(int tag) {
        long flags = block(tag) + AioH.iocb__aio_rw_flags();
        Memory.putInt(flags, Memory.getInt(flags) | AioH.RWF_NOWAIT());
    }

    /**
     * Returns how many operations the kernel took. If that is not all, it may have refused the next.
     *
     * @param list where the addresses of their {@linkplain #block blocks} are
     */
    public int submit(long list, int count) {
        return (int) Math.max(0, HotCalls.syscallWithoutErrno(AioH.SYS_io_submit(), ring, count, list, 0, 0, 0));
    }

    /** Returns how many completions it passed on. */
    public int reap(CompletionHandler handler) {
        int head = Memory.getInt(ring + AioH.aio_ring__head());
        int tail = Memory.getIntAcquire(ring + AioH.aio_ring__tail());
        int count = 0;
        for (; head != tail; count++) {
            long event = ring + AioH.sizeof__aio_ring() + (long) head * AioH.sizeof__io_event();
            int tag = (int) Memory.getLong(event + AioH.io_event__data());
            int result = (int) Memory.getLong(event + AioH.io_event__res());
            head = head + 1 == ringEntries ? 0 : head + 1;
            Memory.putIntRelease(ring + AioH.aio_ring__head(), head);
            handler.completed(tag, result);
        }
        return count;
    }

    /** Waits for the operations in flight. */
    @Override
    public void close() {
        Libc.syscall(AioH.SYS_io_destroy(), ring);
        Libc.unmap(blocks, blocksBytes);
    }
}
