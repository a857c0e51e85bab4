package io.nvmeof.sys.rbd;

import io.nvmeof.bindings.RbdH;
import io.nvmeof.sys.CompletionHandler;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.HotCalls;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;

/**
 * An image's operations that do not wait. Any thread may start one, and one thread reaps them. Neither allocates on the
 * heap. A start returns 0 or a negated error number, and takes a word of memory that no other thread uses.
 */
public final class RbdQueue {
    private static final int BATCH = 64;

    /** The bytes that {@link #reap} needs. */
    public static final int REAP_BYTES = BATCH * Long.BYTES;

    public enum Operation {
        READ,
        WRITE,
        WRITE_ZEROES,
        DISCARD,
        FLUSH
    }

    private final long image;

    /** @param signal is signalled for each completion, until the image is closed */
    public RbdQueue(RbdImage opened, EventFd signal) throws NativeException {
        image = opened.handle();
        int result = HotCalls.call(
                RbdH.rbd_set_image_notification$address(), image, signal.fd(), RbdH.EVENT_TYPE_EVENTFD(), 0);
        if (result < 0) {
            throw Errno.failure("rbd_set_image_notification", -result);
        }
    }

    public int start(Operation operation, int tag, long offset, int bytes, long address, long word) {
        int result = HotCalls.call(RbdH.rbd_aio_create_completion$address(), tag, 0, word, 0);
        if (result < 0) {
            return result;
        }
        long completion = Memory.getLong(word);
        result = switch (operation) {
            case READ -> HotCalls.call(RbdH.rbd_aio_read$address(), image, offset, bytes, address, completion, 0);
            case WRITE -> HotCalls.call(RbdH.rbd_aio_write$address(), image, offset, bytes, address, completion, 0);
            case WRITE_ZEROES ->
                HotCalls.call(RbdH.rbd_aio_write_zeroes$address(), image, offset, bytes, completion, 0, 0);
            case DISCARD -> HotCalls.call(RbdH.rbd_aio_discard$address(), image, offset, bytes, completion);
            case FLUSH -> HotCalls.call(RbdH.rbd_aio_flush$address(), image, completion, 0, 0);
        };
        if (result < 0) {
            release(completion);
        }
        return result;
    }

    /** Passes on every completion that is there. */
    public void reap(long memory, CompletionHandler handler) {
        for (int count = BATCH; count == BATCH; ) {
            count = HotCalls.call(RbdH.rbd_poll_io_events$address(), image, memory, BATCH, 0);
            for (int i = 0; i < count; i++) {
                long completion = Memory.getLong(memory + (long) i * Long.BYTES);
                int tag = HotCalls.call(RbdH.rbd_aio_get_arg$address(), completion, 0, 0, 0);
                int result = HotCalls.call(RbdH.rbd_aio_get_return_value$address(), completion, 0, 0, 0);
                release(completion);
                handler.completed(tag, result);
            }
        }
    }

    private static void release(long completion) {
        int _ = HotCalls.call(RbdH.rbd_aio_release$address(), completion, 0, 0, 0);
    }
}
