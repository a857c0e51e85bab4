package io.nvmeof.rig;

import io.nvmeof.rig.AdapterProfile.Quirk;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.Verbs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * An RDMA device in memory, which reads and writes the verbs' own layouts. It is stricter than a real one: whatever
 * would corrupt memory or lose a completion there throws here. Its I/O path does not allocate.
 */
public final class MemoryVerbs implements Verbs {
    record Region(long domain, long address, long bytes, Writers writers) {}

    /** What mlx4, mlx5 and cxgb4 may return from a poll, having consumed completions. */
    private static final int POLL_ERROR = -2;

    private static final int MOST_CONTIGUOUS_ENTRIES = 2048;

    private final AdapterProfile profile;
    private final DeviceLimits limits;
    /** By handle, which is also a region's key. Null once freed. */
    private final List<Object> objects = new ArrayList<>(Collections.singleton(null));

    private final Map<Long, MemoryQueuePair> byCmId = new HashMap<>();
    private int callsUntilFailure = -1;

    private final List<MemoryQueuePair> flushing = new ArrayList<>();
    private boolean flushes = true;
    private boolean pollFails;
    private int armResult;

    MemoryVerbs(AdapterProfile profile, int maxCompletions) {
        this.profile = profile;
        limits = new DeviceLimits(
                profile.has(Quirk.IWARP),
                profile.vendorId,
                true,
                4096,
                profile.maxElements,
                maxCompletions,
                profile.maxOutstandingReads);
    }

    static void check(boolean condition, String fault) {
        if (!condition) {
            throw new AssertionError(fault);
        }
    }

    /** Has a later call that makes something fail: the next one for 0. */
    public void failCall(int calls) {
        callsUntilFailure = calls;
    }

    /** While it is false, a queue pair that fails keeps its work, as on a device that is dead or slow. */
    public void flushes(boolean flush) {
        flushes = flush;
    }

    /** Has the next poll that finds completions lose them. */
    public void failNextPoll() {
        pollFails = true;
    }

    public void failArming(int result) {
        armResult = result;
    }

    void beginFlush(MemoryQueuePair pair) {
        if (flushes && !profile.has(Quirk.LATE_FLUSH)) {
            pair.flush(Integer.MAX_VALUE);
        } else if (!flushing.contains(pair)) {
            flushing.add(pair);
        }
    }

    /** What the adapter does by itself between two turns of the reactors. Returns how much that was. */
    int work() {
        if (!flushes || flushing.isEmpty()) {
            return 0;
        }
        flushing.removeIf(pair -> !pair.flush(5));
        return 1;
    }

    public long liveObjects() {
        return objects.stream().filter(Objects::nonNull).count();
    }

    /** The domains of the regions that a peer could write to. */
    public List<Long> remotelyWritableDomains() {
        return objects.stream()
                .filter(object -> object instanceof Region region && region.writers() == Writers.ADAPTER_AND_PEER)
                .map(object -> ((Region) object).domain())
                .toList();
    }

    AdapterProfile profile() {
        return profile;
    }

    MemoryQueuePair queuePairOf(long cmId) {
        return byCmId.get(cmId);
    }

    private int add(Object object) throws NativeException {
        if (callsUntilFailure-- == 0) {
            throw new NativeException("a simulated failure", Errno.EIO);
        }
        objects.add(object);
        return objects.size() - 1;
    }

    <T> T get(long handle, Class<T> type) {
        Object object = objects.get((int) handle);
        check(object != null, "an object was used after it was freed");
        return type.cast(object);
    }

    private <T> T remove(long handle, Class<T> type) {
        T object = get(handle, type);
        objects.set((int) handle, null);
        return object;
    }

    @Override
    public DeviceLimits queryDevice(long context) {
        return limits;
    }

    @Override
    public long allocateProtectionDomain(long context) throws NativeException {
        return add("domain");
    }

    @Override
    public void freeProtectionDomain(long domain) {
        remove(domain, String.class);
        check(
                objects.stream().noneMatch(object -> object instanceof Region region && region.domain() == domain),
                "a domain went before its region");
        check(
                byCmId.values().stream().noneMatch(pair -> pair.domain() == domain),
                "a domain went before its queue pair");
    }

    @Override
    public MemoryRegion register(long domain, long address, long bytes, Writers writers) throws NativeException {
        int handle = add(new Region(domain, address, bytes, writers));
        return new MemoryRegion(handle, handle);
    }

    @Override
    public void deregister(MemoryRegion region) {
        remove(region.handle(), Region.class);
    }

    @Override
    public CompletionChannel createChannel(long context) throws NativeException {
        int handle = add("channel");
        var neverReadable = new EventFd();
        objects.set(handle, neverReadable);
        return new CompletionChannel(handle, neverReadable.fd());
    }

    @Override
    public void destroyChannel(CompletionChannel channel) {
        remove(channel.handle(), EventFd.class).close();
    }

    @Override
    public long createCompletionQueue(long context, int entries, CompletionChannel channel, int vector)
            throws NativeException {
        if (entries > limits.maxCompletions()) {
            throw Errno.failure("ibv_create_cq", Errno.EINVAL);
        }
        if (profile.has(Quirk.CONTIGUOUS_COMPLETION_QUEUE) && entries > MOST_CONTIGUOUS_ENTRIES) {
            throw Errno.failure("ibv_create_cq", Errno.ENOMEM);
        }
        return add(new MemoryCompletionQueue(profile, entries));
    }

    @Override
    public void destroyCompletionQueue(long completionQueue, int eventsTaken) {
        remove(completionQueue, MemoryCompletionQueue.class);
    }

    @Override
    public CreatedQueuePair createQueuePair(long cmId, long domain, long completionQueue, QueuePairSize size)
            throws NativeException {
        if (size.receiveElements() > profile.maxElements || size.inlineBytes() > profile.maxInlineBytes) {
            throw Errno.failure("rdma_create_qp", Errno.EINVAL);
        }
        var pair = new MemoryQueuePair(this, domain, get(completionQueue, MemoryCompletionQueue.class), size);
        int handle = add(pair);
        byCmId.put(cmId, pair);
        return new CreatedQueuePair(handle, size.inlineBytes());
    }

    @Override
    public void flush(long queuePair) {
        get(queuePair, MemoryQueuePair.class).fail();
    }

    @Override
    public void destroyQueuePair(long cmId) {
        MemoryQueuePair pair = byCmId.remove(cmId);
        flushing.remove(pair);
        pair.destroy();
        remove(objects.indexOf(pair), MemoryQueuePair.class);
    }

    @Override
    public int postSend(long queuePair, long firstRequest, long refused) {
        return get(queuePair, MemoryQueuePair.class).postSends(firstRequest, refused);
    }

    @Override
    public int postReceive(long queuePair, long firstRequest, long refused) {
        return get(queuePair, MemoryQueuePair.class).postReceives(firstRequest, refused);
    }

    @Override
    public int poll(long completionQueue, int maxCompletions, long completions) {
        int count = get(completionQueue, MemoryCompletionQueue.class).poll(maxCompletions, completions);
        if (pollFails && count > 0) {
            pollFails = false;
            return POLL_ERROR;
        }
        return count;
    }

    @Override
    public int arm(long completionQueue) {
        return armResult;
    }

    @Override
    public long takeEvent(CompletionChannel channel, long scratch) {
        return 0;
    }
}
