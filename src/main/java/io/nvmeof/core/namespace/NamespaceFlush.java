package io.nvmeof.core.namespace;

import io.nvmeof.reactor.Reactor;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StorageRequest;
import java.util.List;
import java.util.function.Consumer;

/** Flushes namespaces outside any command: for a controller's shutdown and for the service's. */
public final class NamespaceFlush {
    private final Consumer<Boolean> onDone;
    private int remaining = 1;
    private boolean succeeded = true;

    private NamespaceFlush(Consumer<Boolean> onDone) {
        this.onDone = onDone;
    }

    /** On the reactor, where {@code onDone} then hears whether all succeeded. Unavailable ones are passed over. */
    public static void all(Reactor reactor, List<Namespace> namespaces, Consumer<Boolean> onDone) {
        var flush = new NamespaceFlush(onDone);
        for (Namespace namespace : namespaces) {
            BlockStore store = namespace.store();
            if (store != null && !namespace.definition().readOnly()) {
                flush.start(reactor, namespace.lane(reactor), store);
            }
        }
        flush.countDown();
    }

    private void start(Reactor reactor, NamespaceLane lane, BlockStore store) {
        // In the lane like a command, so that the store is not closed under it.
        var user = new NamespaceLane.StoreUser();
        lane.enter(user);
        remaining++;
        store.submit(new StorageRequest(reactor, errno -> {
                    lane.leave(user);
                    if (errno != 0) {
                        succeeded = false;
                        lane.reportStorageError("flush", errno);
                    }
                    countDown();
                })
                .setFlush());
    }

    private void countDown() {
        if (--remaining == 0) {
            onDone.accept(succeeded);
        }
    }
}
