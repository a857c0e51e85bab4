package io.nvmeof.storage;

import io.nvmeof.reactor.Reactors;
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

    /** Storage as it is where the kernel refuses io_uring. */
    public static Storage onThreads(Reactors reactors) {
        return new Storage(reactors, Collections.nCopies(reactors.all().size(), IoEngine.THREADS));
    }
}
