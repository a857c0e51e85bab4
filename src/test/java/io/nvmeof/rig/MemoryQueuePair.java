package io.nvmeof.rig;

import static io.nvmeof.bindings.VerbsH.IBV_SEND_INLINE;
import static io.nvmeof.bindings.VerbsH.IBV_SEND_SIGNALED;
import static io.nvmeof.bindings.VerbsH.IBV_WC_SUCCESS;
import static io.nvmeof.bindings.VerbsH.IBV_WC_WR_FLUSH_ERR;
import static io.nvmeof.bindings.VerbsH.IBV_WR_RDMA_READ;
import static io.nvmeof.bindings.VerbsH.IBV_WR_SEND;
import static io.nvmeof.bindings.VerbsH.IBV_WR_SEND_WITH_INV;
import static io.nvmeof.bindings.VerbsH.ibv_recv_wr__next;
import static io.nvmeof.bindings.VerbsH.ibv_recv_wr__num_sge;
import static io.nvmeof.bindings.VerbsH.ibv_recv_wr__sg_list;
import static io.nvmeof.bindings.VerbsH.ibv_recv_wr__wr_id;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__invalidate_rkey;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__next;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__opcode;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__remote_addr;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__rkey;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__send_flags;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__sg_list;
import static io.nvmeof.bindings.VerbsH.ibv_send_wr__wr_id;
import static io.nvmeof.bindings.VerbsH.ibv_sge__addr;
import static io.nvmeof.bindings.VerbsH.ibv_sge__length;
import static io.nvmeof.bindings.VerbsH.ibv_sge__lkey;
import static io.nvmeof.bindings.VerbsH.sizeof__ibv_sge;
import static io.nvmeof.rig.MemoryVerbs.check;

import io.nvmeof.host.Wire;
import io.nvmeof.nvme.Completion;
import io.nvmeof.rig.AdapterProfile.Quirk;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.Verbs;

/** A queue pair of {@link MemoryVerbs}, with the host's memory and its received responses at the far end. */
public final class MemoryQueuePair {
    public static final int HOST_KEY = 0x1234_5678;

    private static final int REMOTE_ACCESS_ERROR = 10;
    private static final int LOCAL_LENGTH_ERROR = 1;
    private static final int RESPONSE_SLOTS = 256;

    private final MemoryVerbs device;
    private final long domain;
    private final MemoryCompletionQueue completions;
    private final long[] receives;
    private final long[] sends;
    private final int receiveElements;
    private final long hostMemory;
    private final long responses;

    private long receivesPosted;
    private long receivesUsed;
    private long sendsPosted;
    private long sendsDone;
    private long sendsRetired;
    private long responsesSent;
    private long responsesRead;
    private int invalidations;
    private boolean failed;
    private boolean accepted;
    private boolean destroyed;
    private int sendsUntilRefusal = -1;
    private boolean stalled;
    private boolean movesData = true;

    MemoryQueuePair(MemoryVerbs device, long domain, MemoryCompletionQueue completions, Verbs.QueuePairSize size)
            throws NativeException {
        this.device = device;
        this.domain = domain;
        this.completions = completions;
        receives = new long[size.receiveDepth()];
        sends = new long[size.sendDepth()];
        receiveElements = size.receiveElements();
        hostMemory = Libc.mapSparse(Wire.MEMORY_BYTES + RESPONSE_SLOTS * Completion.BYTES);
        responses = hostMemory + Wire.MEMORY_BYTES;
    }

    long domain() {
        return domain;
    }

    long hostMemory() {
        return hostMemory;
    }

    void freeHostMemory() {
        Libc.unmap(hostMemory, Wire.MEMORY_BYTES + RESPONSE_SLOTS * Completion.BYTES);
    }

    public int invalidations() {
        return invalidations;
    }

    /** While stalled, the host takes nothing that the target sends. */
    public void stall(boolean stall) {
        stalled = stall;
        work();
    }

    /** For a benchmark: an adapter moves data without the processor. */
    public void skipDataTransfers() {
        movesData = false;
    }

    boolean hasFailed() {
        return failed;
    }

    public boolean isDestroyed() {
        return destroyed;
    }

    /** Has the provider take this many more send work requests, and refuse the next. */
    public void refuseSendAfter(int sends) {
        sendsUntilRefusal = sends;
    }

    void accept() {
        accepted = true;
    }

    /** Enters the error state, which flushes all work. */
    public void fail() {
        failed = true;
        device.beginFlush(this);
    }

    /** Returns whether work is left. */
    boolean flush(int most) {
        if (!accepted && has(Quirk.NO_FLUSH_BEFORE_ACCEPT)) {
            return false;
        }
        for (int i = 0; i < most; i++) {
            // The two queues flush apart from each other, so either may be the last.
            if (receivesUsed < receivesPosted && (sendsDone == sendsPosted || sendsPosted % 2 == 0)) {
                flushOne(receives[(int) (receivesUsed++ % receives.length)]);
            } else if (sendsDone < sendsPosted) {
                flushOne(sends[(int) (sendsDone++ % sends.length)]);
            } else {
                return false;
            }
        }
        return true;
    }

    private void flushOne(long work) {
        completions.add(this, Memory.getLong(work), IBV_WC_WR_FLUSH_ERR(), 0);
    }

    /** What was not yet flushed is flushed now, into completions that outlive the queue pair. */
    void destroy() {
        failed = true;
        destroyed = true;
        flush(Integer.MAX_VALUE);
    }

    int postReceives(long first, long refused) {
        if (failed && has(Quirk.NO_POST_AFTER_ERROR)) {
            return refusal(Errno.EINVAL, first, refused);
        }
        for (long work = first; work != 0; work = Memory.getLong(work + ibv_recv_wr__next())) {
            check(receivesPosted - receivesUsed < receives.length, "the receive queue overflowed");
            check(Memory.getInt(work + ibv_recv_wr__num_sge()) <= receiveElements, "a receive has too many SGEs");
            receives[(int) (receivesPosted++ % receives.length)] = work;
        }
        work();
        return 0;
    }

    int postSends(long first, long refused) {
        if (failed && has(Quirk.NO_POST_AFTER_ERROR)) {
            return refusal(Errno.EINVAL, first, refused);
        }
        long work = first;
        for (; work != 0 && sendsUntilRefusal != 0; work = Memory.getLong(work + ibv_send_wr__next())) {
            check(sendsPosted - sendsRetired < sends.length, "the send queue overflowed");
            sends[(int) (sendsPosted++ % sends.length)] = work;
            sendsUntilRefusal = Math.max(-1, sendsUntilRefusal - 1);
        }
        work();
        return work == 0 ? 0 : refusal(Errno.ENOMEM, work, refused);
    }

    private int refusal(int errno, long work, long refused) {
        Memory.putLong(refused, work);
        return has(Quirk.NEGATIVE_ERRORS) ? -errno : errno;
    }

    private boolean has(Quirk quirk) {
        return device.profile().has(quirk);
    }

    /** The host sends a capsule. Without a receive for it the connection ends, as on iWARP. */
    void deliver(long capsule, int bytes) {
        if (failed || receivesUsed == receivesPosted) {
            fail();
            return;
        }
        long work = receives[(int) (receivesUsed++ % receives.length)];
        long element = Memory.getLong(work + ibv_recv_wr__sg_list());
        int copied = 0;
        for (int i = 0;
                copied < bytes && i < Memory.getInt(work + ibv_recv_wr__num_sge());
                i++, element += sizeof__ibv_sge()) {
            int part = Math.min(bytes - copied, Memory.getInt(element + ibv_sge__length()));
            Memory.copy(capsule + copied, checkedAddress(element, Verbs.Writers.ADAPTER), part);
            copied += part;
        }
        completions.add(
                this,
                Memory.getLong(work + ibv_recv_wr__wr_id()),
                copied == bytes ? IBV_WC_SUCCESS() : LOCAL_LENGTH_ERROR,
                bytes);
        if (copied < bytes) {
            fail();
        }
    }

    long nextResponse() {
        return responsesRead == responsesSent ? 0 : responses + responsesRead++ % RESPONSE_SLOTS * Completion.BYTES;
    }

    private void work() {
        while (!failed && !stalled && sendsDone < sendsPosted) {
            long work = sends[(int) (sendsDone++ % sends.length)];
            boolean succeeded = perform(work);
            if (!succeeded || (Memory.getInt(work + ibv_send_wr__send_flags()) & IBV_SEND_SIGNALED()) != 0) {
                completions.add(
                        this,
                        Memory.getLong(work + ibv_send_wr__wr_id()),
                        succeeded ? IBV_WC_SUCCESS() : REMOTE_ACCESS_ERROR,
                        0);
                sendsRetired = sendsDone;
            }
            failed = !succeeded;
        }
        if (failed) {
            fail();
        }
    }

    private boolean perform(long work) {
        int opcode = Memory.getInt(work + ibv_send_wr__opcode());
        long element = Memory.getLong(work + ibv_send_wr__sg_list());
        Verbs.Writers ofSink = has(Quirk.IWARP) ? Verbs.Writers.ADAPTER_AND_PEER : Verbs.Writers.ADAPTER;
        long local = checkedAddress(element, opcode == IBV_WR_RDMA_READ() ? ofSink : Verbs.Writers.NOBODY);
        int bytes = Memory.getInt(element + ibv_sge__length());
        check(
                (Memory.getInt(work + ibv_send_wr__send_flags()) & IBV_SEND_INLINE()) == 0
                        || bytes <= device.profile().maxInlineBytes,
                "too much inline data");
        if (opcode == IBV_WR_SEND() || opcode == IBV_WR_SEND_WITH_INV()) {
            if (opcode == IBV_WR_SEND_WITH_INV()) {
                if (has(Quirk.BROKEN_INVALIDATION)
                        || Memory.getInt(work + ibv_send_wr__invalidate_rkey()) != HOST_KEY) {
                    return false;
                }
                invalidations++;
            }
            Memory.copy(local, responses + responsesSent++ % RESPONSE_SLOTS * Completion.BYTES, bytes);
            return true;
        }
        long remote = Memory.getLong(work + ibv_send_wr__remote_addr());
        if (Memory.getInt(work + ibv_send_wr__rkey()) != HOST_KEY
                || remote < hostMemory
                || remote > responses - bytes) {
            return false;
        }
        if (movesData) {
            boolean read = opcode == IBV_WR_RDMA_READ();
            Memory.copy(read ? remote : local, read ? local : remote, bytes);
        }
        return true;
    }

    private long checkedAddress(long element, Verbs.Writers needed) {
        long address = Memory.getLong(element + ibv_sge__addr());
        MemoryVerbs.Region region = device.get(Memory.getInt(element + ibv_sge__lkey()), MemoryVerbs.Region.class);
        check(region.domain() == domain, "a key of another protection domain");
        check(
                address >= region.address()
                        && address + Memory.getInt(element + ibv_sge__length()) <= region.address() + region.bytes(),
                "an SGE outside its region");
        check(region.writers().compareTo(needed) >= 0, "a write to a region that does not allow it");
        return address;
    }
}
