package io.nvmeof.storage;

import io.nvmeof.reactor.Reactors;
import java.util.Collections;

public final class Storages {
    private Storages() {}

    /** Storage as it is where the kernel refuses io_uring. */
    public static Storage onThreads(Reactors reactors) {
        return new Storage(reactors, Collections.nCopies(reactors.all().size(), IoEngine.THREADS));
    }
}
