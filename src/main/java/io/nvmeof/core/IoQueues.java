package io.nvmeof.core;

import io.nvmeof.core.counters.Traffic;
import io.nvmeof.nvme.TargetLimits;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A controller's I/O queues, by id. Each runs on a reactor of its own, so any thread may call this. */
public final class IoQueues {
    private final AtomicReferenceArray<@Nullable NvmeQueue> byId =
            new AtomicReferenceArray<>(TargetLimits.MAX_IO_QUEUES + 1);
    private final AtomicReference<Traffic> pastTraffic = new AtomicReference<>(Traffic.NONE);
    private volatile boolean everClaimed;

    /** Check {@link Controller#isReady()} afterwards: a reset or the end may have passed this queue by. */
    boolean claim(NvmeQueue queue) {
        everClaimed = true;
        return byId.compareAndSet(queue.id(), null, queue);
    }

    boolean everClaimed() {
        return everClaimed;
    }

    void release(NvmeQueue queue) {
        if (byId.compareAndSet(queue.id(), queue, null)) {
            pastTraffic.accumulateAndGet(queue.traffic().total(), Traffic::plus);
        }
    }

    public List<NvmeQueue> present() {
        return IntStream.range(1, byId.length())
                .mapToObj(byId::get)
                .filter(Objects::nonNull)
                .toList();
    }

    /** How many are connected, and have authenticated if they must. */
    long usable() {
        return present().stream().filter(NvmeQueue::isTrusted).count();
    }

    /** Runs a task for each, on its reactor. */
    public void onEach(Consumer<NvmeQueue> task) {
        present().forEach(queue -> queue.reactor().execute(() -> task.accept(queue)));
    }

    public void closeAll(String reason) {
        onEach(queue -> queue.close(reason));
    }

    /** Of those that are gone too. */
    Traffic traffic() {
        return present().stream().map(queue -> queue.traffic().total()).reduce(pastTraffic.get(), Traffic::plus);
    }
}
