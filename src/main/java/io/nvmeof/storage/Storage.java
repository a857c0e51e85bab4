package io.nvmeof.storage;

import io.nvmeof.events.Event;
import io.nvmeof.events.EventSink;
import io.nvmeof.events.EventType;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.Descriptors;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Opens stores. Opening may block, so no reactor does it. A file or device that another process holds fails with
 * EBUSY; a killed process holds its own until its last write has ended, so at start that is worth a few retries.
 */
public final class Storage implements AutoCloseable {
    /** Who else may use a file or device. */
    public enum Access {
        EXCLUSIVE,
        READ_ONLY,
        /** Written by others too, such as a second target that serves the same disk. */
        SHARED,
        /** Only read here, and perhaps written by others. */
        SHARED_READ_ONLY;

        private boolean writes() {
            return this == EXCLUSIVE || this == SHARED;
        }

        private boolean claimsDevice() {
            return this == EXCLUSIVE || this == READ_ONLY;
        }
    }

    private final Reactors reactors;
    private final List<ReactorIo> io;
    private final EventSink events;
    private final Descriptors descriptors = Descriptors.ofThisProcess();
    private final AtomicBoolean cacheReported = new AtomicBoolean();
    private @Nullable RbdEngine rbd;

    /** @param engines by reactor */
    Storage(Reactors reactors, EventSink events, List<IoEngine> engines) {
        this.reactors = reactors;
        this.events = events;
        io = reactors.all().stream()
                .map(reactor -> new ReactorIo(reactor, engines.get(reactor.index())))
                .toList();
    }

    /** Makes each reactor's engine on that reactor. */
    static Storage start(Reactors reactors, EventSink events, Function<Reactor, IoEngine> engineFor) {
        var engines = new IoEngine[reactors.all().size()];
        reactors.onEach(reactor -> engines[reactor.index()] = engineFor.apply(reactor))
                .join();
        return new Storage(reactors, events, List.of(engines));
    }

    /** Uses the first that the kernel allows of io_uring, Linux AIO and threads. The reactors must be running. */
    public static Storage start(Reactors reactors, EventSink events) {
        var reported = new AtomicBoolean();
        return start(reactors, events, reactor -> {
            try {
                return new UringEngine(reactor, events);
            } catch (NativeException noRing) {
                try {
                    return new AioEngine(reactor);
                } catch (NativeException noAio) {
                    if (!reported.getAndSet(true)) {
                        events.emit(onThreads(noRing, noAio));
                    }
                    return IoEngine.THREADS;
                }
            }
        });
    }

    private static Event onThreads(NativeException noRing, NativeException noAio) {
        return new Event(
                EventType.STORAGE_FALLBACK,
                "storage",
                ("neither io_uring (%s) nor Linux AIO (%s) is available, so files and devices run on a thread pool, which "
                                + "is slower; a seccomp profile or a low fs.aio-max-nr is the usual cause")
                        .formatted(noRing.getMessage(), noAio.getMessage()));
    }

    public boolean usesIoUring() {
        return io.stream().allMatch(each -> each.engine() instanceof UringEngine ring && ring.works());
    }

    public boolean usesAio() {
        return io.stream().allMatch(each -> each.engine() instanceof AioEngine);
    }

    /**
     * Opens a file that exists. It bypasses the page cache if the file system can do that for blocks of this size.
     *
     * @param realPath a path with no link in it
     */
    public BlockStore openFile(Path realPath, Access access, int blockBytes) throws NativeException {
        return open(realPath, access.writes(), false, (file, facts) -> {
            if (!facts.regular()) {
                throw new NativeException("not a regular file", Errno.EINVAL);
            }
            lock(file, access);
            boolean direct = facts.directAlignmentBytes() > 0 && facts.directAlignmentBytes() <= blockBytes;
            if (!direct && !cacheReported.get() && !isInMemory(file)) {
                reportCache(realPath, facts.directAlignmentBytes());
            }
            return new FileStore(file, false, direct, StoreTraits.PAGED, Integer.MAX_VALUE, io);
        });
    }

    private static boolean isInMemory(NativeFile file) {
        try {
            return Mount.ofOpenFile(file.fd())
                    .filter(mount -> mount.type().equals("tmpfs"))
                    .isPresent();
        } catch (IOException unknown) {
            return false;
        }
    }

    /** Only for the first such file, since a file system that has one may have thousands. */
    private void reportCache(Path file, int alignmentBytes) {
        if (!cacheReported.getAndSet(true)) {
            String cause = alignmentBytes == 0
                    ? "the kernel names no alignment for direct I/O there, as on NFS and before Linux 6.1"
                    : "its disk needs a blockSize of " + alignmentBytes + " for direct I/O";
            events.emit(new Event(
                    EventType.STORAGE_FALLBACK,
                    "storage",
                    "the file " + file + " and others like it go through the page cache, since " + cause));
        }
    }

    /** @param realPath a path with no link in it */
    public BlockStore openDevice(Path realPath, Access access) throws NativeException {
        return open(realPath, access.writes(), access.claimsDevice(), (file, facts) -> {
            if (!facts.blockDevice()) {
                throw new NativeException("not a block device", Errno.EINVAL);
            }
            String number = facts.deviceNumber();
            return new FileStore(
                    file, true, true, BlockDevices.traits(number), BlockDevices.wholeTransferBytes(number), io);
        });
    }

    private interface StoreMaker {
        BlockStore make(NativeFile file, NativeFile.Facts facts) throws NativeException;
    }

    private BlockStore open(Path realPath, boolean writable, boolean claim, StoreMaker maker) throws NativeException {
        NativeFile file = NativeFile.open(realPath, writable, claim);
        try {
            descriptors.checkBackend(file.fd());
            return maker.make(file, file.facts());
        } catch (NativeException | RuntimeException failure) {
            file.close();
            throw failure;
        }
    }

    private static void lock(NativeFile file, Access access) throws NativeException {
        try {
            file.tryLock(access == Access.EXCLUSIVE);
        } catch (NativeException failure) {
            throw failure.errno() == Errno.EAGAIN
                    ? new NativeException("the file is locked by another process or namespace", Errno.EBUSY)
                    : failure;
        }
    }

    /** Made at its first use, by when librbd must be loaded. */
    public synchronized RbdEngine rbd() throws NativeException {
        if (rbd == null) {
            rbd = new RbdEngine(reactors);
        }
        return rbd;
    }

    public static BlockStore openMemory(long bytes) throws NativeException {
        var store = new MemoryStore();
        try {
            store.grow(bytes);
        } catch (NativeException failure) {
            store.close();
            throw failure;
        }
        return store;
    }

    public static BlockStore openNull(long bytes) {
        return new NullStore(bytes);
    }

    /** Call it before the reactors stop. It does not wait for them. */
    @Override
    public void close() {
        for (Reactor reactor : reactors.all()) {
            reactor.execute(io.get(reactor.index()).engine()::close);
        }
    }
}
