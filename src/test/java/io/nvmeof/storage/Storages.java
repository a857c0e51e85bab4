package io.nvmeof.storage;

import io.nvmeof.events.EventSink;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.reactor.Reactors;
import io.nvmeof.sys.NativeException;
import java.util.Collections;

/** What tests in other packages need of this one's insides. */
public final class Storages {
    private Storages() {}

    public static boolean isDurable(StorageRequest request) {
        return request.durable;
    }

    public static boolean liesWithin(StorageRequest request, long sizeBytes) {
        return request.offset >= 0 && request.offset + request.bytes <= sizeBytes;
    }

    /** What the kernel leaves to storage. */
    public enum Engine {
        IO_URING,
        AIO,
        THREADS
    }

    public static Storage start(Reactors reactors, Engine engine, EventSink events) {
        return switch (engine) {
            case IO_URING -> Storage.start(reactors, events);
            case AIO -> Storage.start(reactors, events, Storages::aio);
            case THREADS ->
                new Storage(reactors, events, Collections.nCopies(reactors.all().size(), IoEngine.THREADS));
        };
    }

    private static IoEngine aio(Reactor reactor) {
        try {
            return new AioEngine(reactor);
        } catch (NativeException refusal) {
            throw new AssertionError("this test needs Linux AIO", refusal);
        }
    }
}
