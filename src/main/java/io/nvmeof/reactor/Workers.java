package io.nvmeof.reactor;

import io.nvmeof.sys.Libc;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for the work that a reactor must not do, because it blocks or takes long. */
public final class Workers {
    private static final int IDLE_SECONDS = 10;

    private Workers() {}

    /** A pool that has no thread while it has no work. */
    public static ExecutorService upTo(int threads, String name) {
        var pool = new ThreadPoolExecutor(
                threads,
                threads,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> Thread.ofPlatform().name(name).daemon().unstarted(() -> {
                    // A pinned reactor may have started it.
                    Libc.unpinThisThread();
                    task.run();
                }));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
