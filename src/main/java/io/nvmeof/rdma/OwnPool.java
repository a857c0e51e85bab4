package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferHolder;
import io.nvmeof.reactor.BufferPool;
import java.util.ArrayList;
import java.util.List;

/**
 * A registered pool that one queue has to itself. It keeps an account for each namespace in use, so that a hung one
 * leaves a buffer for the others. An idle account passes to the next namespace, so there are never more than the queue has
 * commands.
 */
final class OwnPool {
    private final BufferPool pool;
    private final int key;
    private final BufferHolder holder = new BufferHolder();

    private final List<BufferPool.Account> accounts = new ArrayList<>();
    private final List<BufferPool.Account> standingFor = new ArrayList<>();

    OwnPool(BufferPool pool, int key) {
        this.pool = pool;
        this.key = key;
    }

    BufferPool pool() {
        return pool;
    }

    int key() {
        return key;
    }

    /** @param shared the account of the reactor's pool that the command would use */
    boolean claim(BufferClaim claim, BufferPool.Account shared, int bytes) {
        return claim.acquire(inPlaceOf(shared), holder, bytes);
    }

    private BufferPool.Account inPlaceOf(BufferPool.Account shared) {
        int known = standingFor.indexOf(shared);
        if (known >= 0) {
            return accounts.get(known);
        }
        for (int i = 0; i < accounts.size(); i++) {
            if (accounts.get(i).isIdle()) {
                standingFor.set(i, shared);
                return accounts.get(i);
            }
        }
        standingFor.add(shared);
        accounts.add(pool.openAccount());
        return accounts.getLast();
    }
}
