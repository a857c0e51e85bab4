package io.nvmeof.rig;

import static io.nvmeof.bindings.VerbsH.ibv_wc__byte_len;
import static io.nvmeof.bindings.VerbsH.ibv_wc__status;
import static io.nvmeof.bindings.VerbsH.ibv_wc__wr_id;
import static io.nvmeof.bindings.VerbsH.sizeof__ibv_wc;
import static io.nvmeof.rig.MemoryVerbs.check;

import io.nvmeof.rig.AdapterProfile.Quirk;
import io.nvmeof.sys.Memory;

/** A completion queue of {@link MemoryVerbs}. */
final class MemoryCompletionQueue {
    private final AdapterProfile profile;
    private final MemoryQueuePair[] owners;
    private final long[] ids;
    private final int[] statuses;
    private final int[] lengths;
    private int head;
    private int count;

    MemoryCompletionQueue(AdapterProfile profile, int entries) {
        this.profile = profile;
        owners = new MemoryQueuePair[entries];
        ids = new long[entries];
        statuses = new int[entries];
        lengths = new int[entries];
    }

    void add(MemoryQueuePair owner, long id, int status, int bytes) {
        check(count < ids.length, "a completion queue overflowed");
        int at = (head + count++) % ids.length;
        owners[at] = owner;
        ids[at] = id;
        statuses[at] = status;
        lengths[at] = bytes;
    }

    int poll(int most, long out) {
        int taken = 0;
        for (; taken < most && count > 0; count--, head = (head + 1) % ids.length) {
            if (owners[head].isDestroyed()) {
                check(!profile.has(Quirk.POLL_READS_FREED_QUEUE_PAIR), "a poll read a queue pair that was freed");
                if (profile.has(Quirk.CLEANS_COMPLETION_QUEUE)) {
                    continue;
                }
            }
            long completion = out + (long) taken++ * sizeof__ibv_wc();
            Memory.putLong(completion + ibv_wc__wr_id(), ids[head]);
            Memory.putInt(completion + ibv_wc__status(), statuses[head]);
            Memory.putInt(completion + ibv_wc__byte_len(), lengths[head]);
        }
        return taken;
    }
}
