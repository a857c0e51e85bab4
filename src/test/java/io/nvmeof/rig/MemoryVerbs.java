package io.nvmeof.rig;

import static io.nvmeof.bindings.VerbsH.ibv_wc__byte_len;
import static io.nvmeof.bindings.VerbsH.ibv_wc__status;
import static io.nvmeof.bindings.VerbsH.ibv_wc__wr_id;
import static io.nvmeof.bindings.VerbsH.sizeof__ibv_wc;

import io.nvmeof.sys.Errno;
import io.nvmeof.sys.EventFd;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.Verbs;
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

    /** Completions as three words: the id, the status and the length. */
    static final class Completions {
        private final long[] words;
        private int head;
        private int count;

        Completions(int entries) {
            words = new long[entries * 3];
        }

        void add(long id, int status, int bytes) {
            check(count * 3 < words.length, "a completion queue overflowed");
            int at = (head + count++ * 3) % words.length;
            words[at] = id;
            words[at + 1] = status;
            words[at + 2] = bytes;
        }

        int poll(int most, long out) {
            int taken = Math.min(most, count);
            for (int i = 0; i < taken; i++, count--, head = (head + 3) % words.length) {
                long completion = out + (long) i * sizeof__ibv_wc();
                Memory.putLong(completion + ibv_wc__wr_id(), words[head]);
                Memory.putInt(completion + ibv_wc__status(), (int) words[head + 1]);
                Memory.putInt(completion + ibv_wc__byte_len(), (int) words[head + 2]);
            }
            return taken;
        }
    }

    private final DeviceLimits limits;
    /** By handle, which is also a region's key. Null once freed. */
    private final List<Object> objects = new ArrayList<>(Collections.singleton(null));

    private final Map<Long, MemoryQueuePair> byCmId = new HashMap<>();
    private int callsUntilFailure = -1;

    MemoryVerbs(boolean iwarp) {
        limits = new DeviceLimits(iwarp, true, 4096, 2048, 16);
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

    boolean isIwarp() {
        return limits.iwarp();
    }

    MemoryQueuePair queuePairOf(long cmId) {
        return byCmId.get(cmId);
    }

    private int add(Object object) throws NativeException {
        if (callsUntilFailure-- == 0) {
            throw new NativeException("a simulated failure", Errno.ENOMEM);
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
    public long createCompletionQueue(long context, int entries, CompletionChannel channel) throws NativeException {
        return add(new Completions(entries));
    }

    @Override
    public void destroyCompletionQueue(long completionQueue, int eventsTaken) {
        remove(completionQueue, Completions.class);
    }

    @Override
    public CreatedQueuePair createQueuePair(
            long cmId, long domain, long completionQueue, int sendDepth, int receiveDepth, int inlineBytes)
            throws NativeException {
        var pair = new MemoryQueuePair(this, domain, get(completionQueue, Completions.class), sendDepth, receiveDepth);
        int handle = add(pair);
        byCmId.put(cmId, pair);
        return new CreatedQueuePair(handle, inlineBytes);
    }

    @Override
    public void destroyQueuePair(long cmId) {
        MemoryQueuePair pair = byCmId.remove(cmId);
        pair.fail();
        remove(objects.indexOf(pair), MemoryQueuePair.class);
    }

    @Override
    public int postSend(long queuePair, long firstRequest) {
        get(queuePair, MemoryQueuePair.class).postSends(firstRequest);
        return 0;
    }

    @Override
    public int postReceive(long queuePair, long firstRequest) {
        get(queuePair, MemoryQueuePair.class).postReceives(firstRequest);
        return 0;
    }

    @Override
    public int poll(long completionQueue, int maxCompletions, long completions) {
        return get(completionQueue, Completions.class).poll(maxCompletions, completions);
    }

    @Override
    public void arm(long completionQueue) {}

    @Override
    public long takeEvent(CompletionChannel channel, long scratch) {
        return 0;
    }
}
