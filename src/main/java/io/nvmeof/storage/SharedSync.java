package io.nvmeof.storage;

import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.Errno;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs one {@code fdatasync} at a time on a store, for all the requests that waited when it began, from any reactor.
 * Linux reports a lost page to one caller only, so of two syncs side by side one could wrongly succeed. For the same
 * reason a failure is never forgotten.
 */
final class SharedSync {
    private final FileStore store;
    private final AtomicReference<@Nullable FileCall> waiting = new AtomicReference<>();
    private final AtomicBoolean running = new AtomicBoolean();
    private volatile int errno;

    SharedSync(FileStore store) {
        this.store = store;
    }

    boolean failed() {
        return errno != 0;
    }

    /** A sync that was part of another call has failed. */
    void fail(int cause) {
        errno = cause;
    }

    void join(FileCall call) {
        do {
            call.nextInSync = waiting.get();
        } while (!waiting.compareAndSet(call.nextInSync, call));
        FileCall leader = takeBatch();
        if (leader != null) {
            lead(leader, call.request.reactor);
        }
    }

    /** Returns the first of the waiting calls, if there are any and no sync is running. Then one is. */
    private @Nullable FileCall takeBatch() {
        while (waiting.get() != null && running.compareAndSet(false, true)) {
            FileCall batch = waiting.getAndSet(null);
            if (batch != null) {
                return batch;
            }
            running.set(false);
        }
        return null;
    }

    /** The first call of a batch makes the sync for all, on its own reactor. */
    private void lead(FileCall leader, Reactor here) {
        if (leader.request.reactor.equals(here)) {
            store.start(leader, FileCall.Kind.DATA_SYNC);
        } else {
            leader.kind = FileCall.Kind.DATA_SYNC;
            // As if its call had been interrupted, which has the store make it.
            leader.finishFromAnyThread(-Errno.EINTR);
        }
    }

    void onSynced(FileCall leader, int result) {
        Reactor here = leader.request.reactor;
        int outcome = finish(result, here);
        for (FileCall call = leader, next; call != null; call = next) {
            next = call.nextInSync;
            call.kind = FileCall.Kind.SHARED_SYNC;
            if (call.request.reactor.equals(here)) {
                call.finish(outcome);
            } else {
                call.finishFromAnyThread(outcome);
            }
        }
    }

    private int finish(int result, Reactor here) {
        if (result < 0) {
            errno = -result;
        }
        int outcome = -errno;
        running.set(false);
        FileCall leader = takeBatch();
        if (leader != null) {
            lead(leader, here);
        }
        return outcome;
    }
}
