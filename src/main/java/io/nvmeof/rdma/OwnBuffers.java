package io.nvmeof.rdma;

import io.nvmeof.reactor.BufferClaim;
import io.nvmeof.reactor.BufferPool;
import io.nvmeof.reactor.Reactor;
import io.nvmeof.sys.LockedMemory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Placement;
import io.nvmeof.sys.rdma.Verbs;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The buffers of a queue on iWARP. There the sink of an RDMA READ must allow remote writes, and the host learns its key.
 * So the queue has a protection domain and buffers that hold nobody else's data. Those are few. Once commands have had
 * to wait for them, the queue borrows a larger pool, if one is to be had, until it has not needed it for a while.
 */
final class OwnBuffers implements QueueBuffers {
    private static final int[] ADMIN_BUFFERS = {4, 1, 1, 1};
    private static final int[] IO_BUFFERS = {32, 8, 4, 2};
    private static final int[] BORROWED_BUFFERS = {129, 65, 33, 33};
    static final long BORROWED_BYTES = BufferPool.bytesFor(BORROWED_BUFFERS);
    static final Duration UNUSED_LOAN_TIME = Duration.ofSeconds(10);

    private final AttachedDevice device;
    private final Reactor reactor;
    private final Executor cmThread;
    private final Semaphore loans;
    private final long domain;
    private final OwnPool permanent;

    // On the reactor.
    private @Nullable OwnPool borrowed;
    private boolean mayAsk;
    private boolean waited;
    private long lastUseNanos;

    // On the connection manager's thread.
    private final Cleanup loanRegistration = new Cleanup();
    private boolean destroyed;

    /**
     * On the connection manager's thread.
     *
     * @param adapter is run on that thread, after the queue pair is destroyed
     * @param memory is run after that, once no buffer is in use, and on the reactor if that has had the queue
     */
    OwnBuffers(AttachedDevice device, Reactor reactor, boolean io, Cleanup adapter, Cleanup memory)
            throws NativeException {
        this.device = device;
        this.reactor = reactor;
        cmThread = device.cmThread();
        loans = device.transport().loans();
        mayAsk = io;
        domain = device.allocateDomain(adapter);
        permanent = open(io ? IO_BUFFERS : ADMIN_BUFFERS, adapter);
        memory.add(permanent.pool()::unmap);
        adapter.add(() -> {
            destroyed = true;
            loanRegistration.run();
        });
        memory.add(() -> {
            if (borrowed != null) {
                free(borrowed);
            }
        });
    }

    private OwnPool open(int[] counts, Cleanup registration) throws NativeException {
        var pool = new BufferPool(reactor::defer, /* oneHolder= */ true, counts);
        Placement.prefer(reactor.node(), pool.address(), pool.capacityBytes());
        try {
            return new OwnPool(
                    pool,
                    device.register(
                            registration,
                            domain,
                            pool.address(),
                            pool.capacityBytes(),
                            Verbs.Writers.ADAPTER_AND_PEER));
        } catch (NativeException failure) {
            pool.unmap();
            throw failure;
        }
    }

    long domain() {
        return domain;
    }

    @Override
    public boolean claim(BufferClaim claim, BufferPool.Account account, int bytes) {
        if (borrowed != null) {
            lastUseNanos = reactor.nowNanos();
            return borrowed.claim(claim, account, bytes);
        }
        boolean granted = permanent.claim(claim, account, bytes);
        waited |= !granted;
        return granted;
    }

    @Override
    public int keyOf(long address) {
        return borrowed == null || permanent.pool().contains(address) ? permanent.key() : borrowed.key();
    }

    @Override
    public boolean includesZeros() {
        return false;
    }

    @Override
    public void tick() {
        OwnPool loan = borrowed;
        if (loan == null && waited && mayAsk && loans.availablePermits() > 0) {
            mayAsk = false;
            cmThread.execute(this::borrow);
        } else if (loan != null
                && reactor.nowNanos() - lastUseNanos > UNUSED_LOAN_TIME.toNanos()
                && loan.pool().isIdle()) {
            borrowed = null;
            mayAsk = true;
            cmThread.execute(() -> {
                loanRegistration.run();
                free(loan);
            });
        }
        waited = false;
    }

    /** A queue that could not lock the memory does not ask again. */
    private void borrow() {
        if (destroyed || !LockedMemory.canSpare(BORROWED_BYTES)) {
            return;
        }
        if (!loans.tryAcquire()) {
            reactor.execute(() -> mayAsk = true);
            return;
        }
        try {
            OwnPool loan = open(BORROWED_BUFFERS, loanRegistration);
            reactor.execute(() -> {
                borrowed = loan;
                lastUseNanos = reactor.nowNanos();
            });
        } catch (NativeException refused) {
            loans.release();
        }
    }

    private void free(OwnPool loan) {
        loan.pool().unmap();
        loans.release();
    }
}
