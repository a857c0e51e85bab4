package io.nvmeof.storage;

import static java.util.Objects.requireNonNull;

import io.nvmeof.sys.AioContext;
import io.nvmeof.sys.IoUring;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeFile;
import org.jspecify.annotations.Nullable;

/** The system call that a request is making on a file or device, and the way back to its reactor. */
final class FileCall implements Runnable {
    enum Kind {
        READ,
        WRITE,
        DURABLE_WRITE,
        WRITE_ZEROS,
        DATA_SYNC,
        ZERO_RANGE,
        PUNCH_HOLE,
        DEVICE_DISCARD,
        /** No call of its own: the request waits for a sync that several share. */
        SHARED_SYNC,
        /** A call has failed, and the store looks whether its backend is still there. */
        INSPECTION
    }

    final StorageRequest request;
    Kind kind = Kind.READ;
    private @Nullable FileStore store;
    private int result;

    /** The next request that waits for the same sync. */
    @Nullable
    FileCall nextInSync;

    private FileCall(StorageRequest request) {
        this.request = request;
    }

    /** Made at the request's first visit to a file or device. */
    static FileCall of(StorageRequest request) {
        if (!(request.attachment instanceof FileCall)) {
            request.attachment = new FileCall(request);
        }
        return (FileCall) request.attachment;
    }

    void begin(FileStore on, Kind call) {
        store = on;
        kind = call;
    }

    FileStore store() {
        return requireNonNull(store);
    }

    void prepareOn(IoUring ring, int tag) {
        int fd = store().file().fd();
        switch (kind) {
            case READ -> ring.prepareRead(tag, fd, request.offset, request.address, (int) request.bytes);
            case WRITE, DURABLE_WRITE ->
                ring.prepareWrite(
                        tag, fd, request.offset, request.address, (int) request.bytes, kind == Kind.DURABLE_WRITE);
            case WRITE_ZEROS -> ring.prepareWrite(tag, fd, request.offset, Memory.ZEROS, zerosBytes(), false);
            case DATA_SYNC -> ring.prepareDataSync(tag, fd);
            case ZERO_RANGE -> ring.prepareFallocate(tag, fd, NativeFile.ZERO_RANGE, request.offset, request.bytes);
            case PUNCH_HOLE -> ring.prepareFallocate(tag, fd, NativeFile.PUNCH_HOLE, request.offset, request.bytes);
            case DEVICE_DISCARD, SHARED_SYNC, INSPECTION ->
                throw new IllegalStateException(kind + " is not for io_uring");
        }
    }

    /** Through the page cache, AIO does the whole transfer while it is being submitted. */
    boolean suitsAio() {
        return switch (kind) {
            case READ, WRITE, DURABLE_WRITE, WRITE_ZEROS -> store().isDirect();
            case DATA_SYNC -> true;
            case ZERO_RANGE, PUNCH_HOLE, DEVICE_DISCARD, SHARED_SYNC, INSPECTION -> false;
        };
    }

    void prepareOn(AioContext context, int tag) {
        int fd = store().file().fd();
        switch (kind) {
            case READ -> context.prepareRead(tag, fd, request.offset, request.address, (int) request.bytes);
            case WRITE, DURABLE_WRITE ->
                context.prepareWrite(
                        tag, fd, request.offset, request.address, (int) request.bytes, kind == Kind.DURABLE_WRITE);
            case WRITE_ZEROS -> context.prepareWrite(tag, fd, request.offset, Memory.ZEROS, zerosBytes(), false);
            case DATA_SYNC -> context.prepareDataSync(tag, fd);
            case ZERO_RANGE, PUNCH_HOLE, DEVICE_DISCARD, SHARED_SYNC, INSPECTION ->
                throw new IllegalStateException(kind + " is not for AIO");
        }
    }

    /** Not on a reactor. */
    void performBlocking() {
        NativeFile file = store().file();
        finishFromAnyThread(
                switch (kind) {
                    case READ -> file.read(request.offset, request.address, (int) request.bytes);
                    case WRITE, DURABLE_WRITE ->
                        file.write(request.offset, request.address, (int) request.bytes, kind == Kind.DURABLE_WRITE);
                    case WRITE_ZEROS -> file.write(request.offset, Memory.ZEROS, zerosBytes(), false);
                    case DATA_SYNC -> file.dataSync();
                    case ZERO_RANGE -> file.fallocate(NativeFile.ZERO_RANGE, request.offset, request.bytes);
                    case PUNCH_HOLE -> file.fallocate(NativeFile.PUNCH_HOLE, request.offset, request.bytes);
                    case DEVICE_DISCARD -> file.discard(request.offset, request.bytes);
                    case SHARED_SYNC, INSPECTION -> throw new IllegalStateException(kind + " makes no call");
                });
    }

    private int zerosBytes() {
        return (int) Math.min(request.bytes, Memory.ZEROS_BYTES);
    }

    /** On the request's reactor. */
    void finish(int outcome) {
        store().onResult(this, outcome);
    }

    void finishFromAnyThread(int outcome) {
        result = outcome;
        request.reactor.execute(this);
    }

    @Override
    public void run() {
        finish(result);
    }
}
