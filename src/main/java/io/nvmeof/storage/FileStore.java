package io.nvmeof.storage;

import io.nvmeof.reactor.Workers;
import io.nvmeof.storage.FileCall.Kind;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;

/** A file or a block device: turns each request into system calls, and follows them up until it is done. */
final class FileStore implements BlockStore {
    private static final int MAX_THREADS = 32;

    private final NativeFile file;
    private final boolean device;
    private final boolean direct;
    private final StoreTraits traits;
    private final int pieceBytes;
    private final List<ReactorIo> io;
    private final LossWatch watch;
    private final SharedSync sync = new SharedSync(this);
    private final FaultReport faults = new FaultReport(this);
    private final ExecutorService threads = Workers.upTo(MAX_THREADS, "storage");
    private final AioSubmitter submitter = new AioSubmitter(threads);

    private volatile long sizeBytes;
    private volatile boolean changed;
    private volatile boolean writeProtected;

    /**
     * @param pieceBytes the longest transfer that the kernel takes whole
     * @param io by reactor
     */
    FileStore(NativeFile file, boolean device, boolean direct, StoreTraits traits, int pieceBytes, List<ReactorIo> io)
            throws NativeException {
        this.file = file;
        this.device = device;
        this.direct = direct;
        this.traits = traits;
        this.pieceBytes = pieceBytes;
        this.io = io;
        file.prepareForTransfers(direct);
        sizeBytes = file.sizeBytes();
        writeProtected = device && file.isWriteProtected();
        watch = new LossWatch(file, device);
    }

    NativeFile file() {
        return file;
    }

    boolean isDevice() {
        return device;
    }

    boolean isDirect() {
        return direct;
    }

    AioSubmitter submitter() {
        return submitter;
    }

    Executor threads() {
        return threads;
    }

    @Override
    public long sizeBytes() {
        return sizeBytes;
    }

    @Override
    public StoreTraits traits() {
        return traits;
    }

    @Override
    public boolean syncFailed() {
        return sync.failed();
    }

    @Override
    public void failSyncs() {
        sync.fail(Errno.EIO);
    }

    @Override
    public Optional<String> loss() {
        return Optional.ofNullable(watch.loss());
    }

    @Override
    public void onFault(FaultListener listener) {
        faults.sendTo(listener);
    }

    @Override
    public boolean isWriteProtected() {
        return writeProtected;
    }

    @Override
    public void holdSharedLock(boolean held) throws NativeException {
        if (held) {
            file.tryLock(false);
        } else {
            file.unlock();
        }
    }

    @Override
    public void submit(StorageRequest request) {
        if (watch.loss() != null) {
            request.complete(Errno.ENODEV);
            return;
        }
        if (needsSplitting(request)) {
            io.get(request.reactor.index()).splitter().submit(this, request, pieceBytes);
            return;
        }
        if (!changed && request.operation != StorageRequest.Operation.READ) {
            changed = true;
        }
        start(
                FileCall.of(request),
                switch (request.operation) {
                    case READ -> Kind.READ;
                    // Through the page cache, a durable write could swallow the error of another's lost page.
                    case WRITE -> request.durable && direct ? Kind.DURABLE_WRITE : Kind.WRITE;
                    case FLUSH -> Kind.SHARED_SYNC;
                    case ZERO -> Kind.ZERO_RANGE;
                    case ZERO_AND_DISCARD -> Kind.PUNCH_HOLE;
                    case DISCARD -> device ? Kind.DEVICE_DISCARD : Kind.PUNCH_HOLE;
                });
    }

    private boolean needsSplitting(StorageRequest request) {
        return request.bytes > pieceBytes
                && request.bytes <= (long) pieceBytes * Splitter.MAX_PIECES
                && (request.operation == StorageRequest.Operation.READ
                        || request.operation == StorageRequest.Operation.WRITE);
    }

    void start(FileCall call, Kind kind) {
        call.begin(this, kind);
        switch (kind) {
            case SHARED_SYNC -> sync.join(call);
            // io_uring has no discard before Linux 6.12.
            case DEVICE_DISCARD -> IoEngine.THREADS.start(call);
            default -> io.get(call.request.reactor.index()).engine().start(call);
        }
    }

    /** @param result a count of bytes or a negated error number */
    void onResult(FileCall call, int result) {
        if (call.kind != Kind.SHARED_SYNC
                && call.kind != Kind.INSPECTION
                && (result == -Errno.EAGAIN || result == -Errno.EINTR)) {
            start(call, call.kind);
            return;
        }
        switch (call.kind) {
            case READ, WRITE, DURABLE_WRITE, WRITE_ZEROS -> onTransferred(call, result);
            case ZERO_RANGE, PUNCH_HOLE, DEVICE_DISCARD -> onRangeChanged(call, result);
            case DATA_SYNC -> sync.onSynced(call, result);
            case SHARED_SYNC -> onSynced(call, result);
            case INSPECTION -> call.request.complete(-result);
        }
    }

    private void onSynced(FileCall call, int result) {
        if (result < 0 && faults.isDue()) {
            fail(call, -result);
        } else {
            call.request.complete(-result);
        }
    }

    private void onTransferred(FileCall call, int result) {
        StorageRequest request = call.request;
        if (result < 0 && call.kind == Kind.DURABLE_WRITE && !isRefusal(-result)) {
            // It may have been the flush of the device's cache that failed, with other writes in it.
            failSyncs();
        }
        if (result <= 0) {
            // No bytes and no error means the end of the file, which has shrunk under us.
            fail(call, result == 0 ? Errno.EIO : -result);
            return;
        }
        request.advance(result);
        if (request.bytes > 0) {
            start(call, call.kind);
        } else {
            succeed(call);
        }
    }

    /** Whether the write was turned away, so that no flush followed it. A disk's own failures have many numbers. */
    private static boolean isRefusal(int errno) {
        return errno == Errno.ENOSPC || errno == Errno.EDQUOT || errno == Errno.EROFS || errno == Errno.EPERM;
    }

    private void onRangeChanged(FileCall call, int result) {
        if (result == 0) {
            succeed(call);
        } else if (result != -Errno.EOPNOTSUPP) {
            fail(call, -result);
        } else if (call.request.operation == StorageRequest.Operation.DISCARD) {
            call.request.complete(0);
        } else {
            start(call, device && call.kind == Kind.PUNCH_HOLE ? Kind.ZERO_RANGE : Kind.WRITE_ZEROS);
        }
    }

    /** The error number alone misleads: a write to a device that has vanished fails with ENOSPC. */
    private void fail(FileCall call, int errno) {
        call.begin(this, Kind.INSPECTION);
        threads.execute(() -> {
            watch.inspect(sizeBytes);
            faults.send();
            call.finishFromAnyThread(watch.loss() == null ? -errno : -Errno.ENODEV);
        });
    }

    private void succeed(FileCall call) {
        if (call.request.durable && call.kind != Kind.DURABLE_WRITE) {
            start(call, Kind.SHARED_SYNC);
        } else {
            call.request.complete(0);
        }
    }

    @Override
    public synchronized void grow(long bytes) throws NativeException {
        watch.inspect(sizeBytes);
        faults.send();
        if (watch.loss() == null) {
            sizeBytes = Math.max(sizeBytes, file.sizeBytes());
            writeProtected = device && file.isWriteProtected();
        }
    }

    /** Syncs first: once a namespace is disabled or deleted, no host can flush what it wrote. */
    @Override
    public void close() {
        if (changed && watch.loss() == null && file.dataSync() < 0) {
            failSyncs();
            faults.send();
        }
        threads.shutdown();
        file.close();
    }
}
