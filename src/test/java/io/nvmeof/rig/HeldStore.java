package io.nvmeof.rig;

import io.nvmeof.reactor.Reactor;
import io.nvmeof.storage.BlockStore;
import io.nvmeof.storage.StorageRequest;
import io.nvmeof.storage.StoreTraits;
import io.nvmeof.sys.NativeException;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** A store in memory for real reactor threads, which can keep writes from landing until a test lets them. */
public final class HeldStore implements BlockStore {
    private final BlockStore memory;
    private final Supplier<Reactor> currentReactor;
    private final Queue<Runnable> held = new ConcurrentLinkedQueue<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private volatile boolean holding;
    private volatile boolean lagging;

    HeldStore(BlockStore memory, Supplier<Reactor> currentReactor) {
        this.memory = memory;
        this.currentReactor = currentReactor;
    }

    /** Writes from now on wait for {@link #release()}, or with false pass those that do. */
    public void hold(boolean hold) {
        holding = hold;
    }

    /** From now on each request takes effect after a short time of chance, as on a real disk. */
    public void lag() {
        lagging = true;
    }

    public int held() {
        return held.size();
    }

    /** Those that are held or lag. */
    public int inFlight() {
        return inFlight.get();
    }

    public void release() {
        holding = false;
        for (Runnable write; (write = held.poll()) != null; ) {
            write.run();
        }
    }

    @Override
    public void submit(StorageRequest request) {
        boolean hold = holding && request.operation() == StorageRequest.Operation.WRITE;
        if (hold || lagging) {
            postpone(request, hold);
        } else {
            memory.submit(request);
        }
    }

    private void postpone(StorageRequest request, boolean hold) {
        Reactor reactor = currentReactor.get();
        inFlight.incrementAndGet();
        Runnable land = () -> reactor.execute(() -> {
            inFlight.decrementAndGet();
            memory.submit(request);
        });
        if (hold) {
            held.add(land);
        } else {
            CompletableFuture.delayedExecutor(
                            ThreadLocalRandom.current().nextInt(2000), TimeUnit.MICROSECONDS, Runnable::run)
                    .execute(land);
        }
    }

    @Override
    public long sizeBytes() {
        return memory.sizeBytes();
    }

    @Override
    public StoreTraits traits() {
        return memory.traits();
    }

    @Override
    public void grow(long bytes) throws NativeException {
        memory.grow(bytes);
    }

    @Override
    public void close() {
        memory.close();
    }
}
