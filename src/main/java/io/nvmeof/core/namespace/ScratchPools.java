package io.nvmeof.core.namespace;

import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.NativeException;
import org.jspecify.annotations.Nullable;

/**
 * Each reactor's buffers for what a Compare reads from its store. They are apart from the reactor's pool: a command that
 * held one buffer of a pool while it waited for a second could wait for ever.
 */
public final class ScratchPools {
    private final @Nullable BufferPool[] pools;

    public ScratchPools(int reactors) {
        pools = new BufferPool[reactors];
    }

    /** On that reactor. A pool is mapped at the first Compare, and stays. */
    BufferPool.Account openAccount(Reactor reactor) throws NativeException {
        BufferPool pool = pools[reactor.index()];
        if (pool == null) {
            pool = new BufferPool(reactor::defer, /* oneHolder= */ false, 64, 16, 8, 4);
            pools[reactor.index()] = pool;
        }
        return pool.openAccount();
    }
}
