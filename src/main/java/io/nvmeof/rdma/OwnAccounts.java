package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferPool;
import java.util.ArrayList;
import java.util.List;

/**
 * The accounts of a pool that one queue has to itself, so that a hung namespace leaves a buffer for the others. An idle
 * account passes to the next namespace, so there are never more than the queue has commands.
 */
final class OwnAccounts {
    private final BufferPool pool;

    private final List<BufferPool.Account> accounts = new ArrayList<>();
    private final List<BufferPool.Account> standingFor = new ArrayList<>();

    OwnAccounts(BufferPool pool) {
        this.pool = pool;
    }

    /** The account to use in place of one of the reactor's pool. */
    BufferPool.Account inPlaceOf(BufferPool.Account shared) {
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
