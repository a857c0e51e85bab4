package io.nvmeof.fabric;

import io.nvmeof.rdma.DataPath;
import io.nvmeof.sys.Clock;
import io.nvmeof.sys.NativeException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The data path's share of one device, from its set-up until it is freed. */
final class Attachment {
    /** A device that fails again as soon as it is set up must not keep the thread busy with that. */
    private static final Duration SHORTEST_LIFE = Duration.ofSeconds(5);

    private final Executor cmThread;
    private final Clock clock;
    private final long sinceNanos;
    private final DataPath.Device share;
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private boolean stopping;
    private @Nullable String fault;

    Attachment(DataPath dataPath, RdmaDevice device, Executor cmThread, Clock clock) throws NativeException {
        this.cmThread = cmThread;
        this.clock = clock;
        sinceNanos = clock.nanos();
        share = dataPath.attach(
                device.context(), device.name(), cmThread, what -> cmThread.execute(() -> failed(what)));
    }

    private void failed(String what) {
        if (fault == null) {
            fault = what;
        }
    }

    DataPath.Device share() {
        return share;
    }

    /** Why the data path can no longer use the device, or null. */
    @Nullable
    String fault() {
        return fault;
    }

    long nanosUntilRestart() {
        return fault == null || stopping
                ? Long.MAX_VALUE
                : Math.max(0, SHORTEST_LIFE.toNanos() - (clock.nanos() - sinceNanos));
    }

    void stop() {
        stopping = true;
        share.stop(() -> stopped.complete(null));
    }

    /** Call it after {@link #stop}, once every queue pair is destroyed. */
    @SuppressWarnings("FutureReturnValueIgnored") // It only posts a task.
    void destroy(Runnable done) {
        stopped.thenRun(() -> cmThread.execute(() -> {
            share.destroy();
            done.run();
        }));
    }
}
