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
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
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
    private final List<IoEngine> engines;
    private final Descriptors descriptors = Descriptors.ofThisProcess();

    Storage(Reactors reactors, List<IoEngine> engines) {
        this.reactors = reactors;
        this.engines = engines;
    }

    /** Uses io_uring, or threads where the kernel refuses it. The reactors must be running. */
    public static Storage start(Reactors reactors, EventSink events) {
        var engines = new IoEngine[reactors.all().size()];
        var refusal = new AtomicReference<@Nullable String>();
        reactors.onEach(reactor -> {
                    try {
                        engines[reactor.index()] = new UringEngine(reactor, events);
                    } catch (NativeException refused) {
                        engines[reactor.index()] = IoEngine.THREADS;
                        refusal.set(refused.getMessage());
                    }
                })
                .join();
        if (refusal.get() != null) {
            events.emit(new Event(
                    EventType.STORAGE_FALLBACK,
                    "storage",
                    "io_uring is not available (" + refusal.get()
                            + "), so files and devices run on a thread pool, which is "
                            + "slower; a seccomp profile or kernel.io_uring_disabled is the usual cause"));
        }
        return new Storage(reactors, List.of(engines));
    }

    public boolean usesIoUring() {
        return engines.stream().allMatch(engine -> engine instanceof UringEngine ring && ring.works());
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
            return new FileStore(file, false, direct, StoreTraits.PAGED, engines);
        });
    }

    /** @param realPath a path with no link in it */
    public BlockStore openDevice(Path realPath, Access access) throws NativeException {
        return open(realPath, access.writes(), access.claimsDevice(), (file, facts) -> {
            if (!facts.blockDevice()) {
                throw new NativeException("not a block device", Errno.EINVAL);
            }
            return new FileStore(file, true, true, BlockDevices.traits(facts.deviceNumber()), engines);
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
            if (engines.get(reactor.index()) instanceof UringEngine engine) {
                reactor.execute(engine::close);
            }
        }
    }
}
