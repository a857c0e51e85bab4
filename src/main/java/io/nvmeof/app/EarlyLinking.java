package io.nvmeof.app;

import io.nvmeof.sys.Epoll;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.HotCalls;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.rdma.LinuxDevices;
import io.nvmeof.sys.rdma.NativeLibraries;
import io.nvmeof.sys.rdma.NativeVerbs;
import io.nvmeof.sys.rdma.RdmaCm;
import io.quarkus.runtime.ImageMode;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.CompletableFuture;

/**
 * Links the native functions while Quarkus starts. The JVM makes code for each of them, which no cache can keep, and
 * which would otherwise be a third of the start. None of RDMA's is called.
 */
final class EarlyLinking {
    private static volatile CompletableFuture<Void> linked = CompletableFuture.completedFuture(null);

    private EarlyLinking() {}

    static void begin() {
        if (ImageMode.current() == ImageMode.JVM) {
            linked = CompletableFuture.runAsync(
                    EarlyLinking::link,
                    Thread.ofPlatform().name("nvmeof-linking").daemon()::start);
        }
    }

    /** Two threads that initialise the same classes could deadlock. What has failed fails again, where it is reported. */
    static void await() {
        linked.exceptionally(_ -> null).join();
    }

    private static void link() {
        NativeLibraries.requirePlatform();
        initialise(Libc.class, Epoll.class, EventFd.class, HotCalls.class);
        if (NativeLibraries.loadRdma().isEmpty()) {
            initialise(NativeVerbs.class, RdmaCm.class, LinuxDevices.class);
        }
    }

    private static void initialise(Class<?>... types) {
        try {
            for (Class<?> type : types) {
                MethodHandles.lookup().ensureInitialized(type);
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
