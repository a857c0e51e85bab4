package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.VerbsH;
import io.nvmeof.sys.Memory;

/** Writes the verbs' work requests and reads their completions, in place. */
public final class WorkRequests {
    /** A send work request, followed by its one SGE. */
    public static final int SEND_BYTES = VerbsH.sizeof__ibv_send_wr() + VerbsH.sizeof__ibv_sge();
    /** A receive work request, followed by room for two SGEs. */
    public static final int RECEIVE_BYTES = VerbsH.sizeof__ibv_recv_wr() + 2 * VerbsH.sizeof__ibv_sge();

    public static final int COMPLETION_BYTES = VerbsH.sizeof__ibv_wc();

    private WorkRequests() {}

    public static void initReceive(long request, long id) {
        Memory.putLong(request + VerbsH.ibv_recv_wr__wr_id(), id);
        Memory.putLong(request + VerbsH.ibv_recv_wr__sg_list(), request + VerbsH.sizeof__ibv_recv_wr());
        Memory.putInt(request + VerbsH.ibv_recv_wr__num_sge(), 0);
    }

    /** Gives a receive its first or its second SGE. */
    public static void addReceiveElement(long request, long address, int bytes, int key) {
        int count = Memory.getInt(request + VerbsH.ibv_recv_wr__num_sge());
        setElement(
                request + VerbsH.sizeof__ibv_recv_wr() + (long) count * VerbsH.sizeof__ibv_sge(), address, bytes, key);
        Memory.putInt(request + VerbsH.ibv_recv_wr__num_sge(), count + 1);
    }

    public static long nextReceive(long request) {
        return Memory.getLong(request + VerbsH.ibv_recv_wr__next());
    }

    public static void linkReceive(long request, long next) {
        Memory.putLong(request + VerbsH.ibv_recv_wr__next(), next);
    }

    public static void initSend(long request) {
        Memory.putLong(request + VerbsH.ibv_send_wr__sg_list(), request + VerbsH.sizeof__ibv_send_wr());
        Memory.putInt(request + VerbsH.ibv_send_wr__num_sge(), 1);
    }

    public static void setLocal(long request, long address, int bytes, int key) {
        setElement(request + VerbsH.sizeof__ibv_send_wr(), address, bytes, key);
    }

    public static void setRead(long request, long id, long remoteAddress, int remoteKey) {
        setOperation(request, id, VerbsH.IBV_WR_RDMA_READ(), VerbsH.IBV_SEND_SIGNALED());
        setRemote(request, remoteAddress, remoteKey);
    }

    public static void setWrite(long request, long id, long remoteAddress, int remoteKey, boolean signalled) {
        setOperation(request, id, VerbsH.IBV_WR_RDMA_WRITE(), signalled ? VerbsH.IBV_SEND_SIGNALED() : 0);
        setRemote(request, remoteAddress, remoteKey);
    }

    public static void setSend(long request, long id, boolean inline) {
        setOperation(request, id, VerbsH.IBV_WR_SEND(), inline ? VerbsH.IBV_SEND_INLINE() : 0);
    }

    public static void setSendWithInvalidate(long request, long id, int remoteKey, boolean inline) {
        setOperation(request, id, VerbsH.IBV_WR_SEND_WITH_INV(), inline ? VerbsH.IBV_SEND_INLINE() : 0);
        Memory.putInt(request + VerbsH.ibv_send_wr__invalidate_rkey(), remoteKey);
        // Soft iWARP reads the key from here instead.
        Memory.putInt(request + VerbsH.ibv_send_wr__rkey(), remoteKey);
    }

    public static void signal(long request) {
        long flags = request + VerbsH.ibv_send_wr__send_flags();
        Memory.putInt(flags, Memory.getInt(flags) | VerbsH.IBV_SEND_SIGNALED());
    }

    public static void linkSend(long request, long next) {
        Memory.putLong(request + VerbsH.ibv_send_wr__next(), next);
    }

    public static long nextSend(long request) {
        return Memory.getLong(request + VerbsH.ibv_send_wr__next());
    }

    public static long sendId(long request) {
        return Memory.getLong(request + VerbsH.ibv_send_wr__wr_id());
    }

    public static long completionId(long completion) {
        return Memory.getLong(completion + VerbsH.ibv_wc__wr_id());
    }

    public static boolean succeeded(long completion) {
        return Memory.getInt(completion + VerbsH.ibv_wc__status()) == VerbsH.IBV_WC_SUCCESS();
    }

    /** Whether the work was only thrown away, because its queue pair had already been disconnected. */
    public static boolean wasFlushed(long completion) {
        return Memory.getInt(completion + VerbsH.ibv_wc__status()) == VerbsH.IBV_WC_WR_FLUSH_ERR();
    }

    public static String describeStatus(long completion) {
        return Memory.getString(VerbsH.ibv_wc_status_str(Memory.getInt(completion + VerbsH.ibv_wc__status()))
                .address());
    }

    public static int receivedBytes(long completion) {
        return Memory.getInt(completion + VerbsH.ibv_wc__byte_len());
    }

    private static void setOperation(long request, long id, int opcode, int flags) {
        Memory.putLong(request + VerbsH.ibv_send_wr__wr_id(), id);
        Memory.putInt(request + VerbsH.ibv_send_wr__opcode(), opcode);
        Memory.putInt(request + VerbsH.ibv_send_wr__send_flags(), flags);
    }

    private static void setRemote(long request, long address, int key) {
        Memory.putLong(request + VerbsH.ibv_send_wr__remote_addr(), address);
        Memory.putInt(request + VerbsH.ibv_send_wr__rkey(), key);
    }

    private static void setElement(long element, long address, int bytes, int key) {
        Memory.putLong(element + VerbsH.ibv_sge__addr(), address);
        Memory.putInt(element + VerbsH.ibv_sge__length(), bytes);
        Memory.putInt(element + VerbsH.ibv_sge__lkey(), key);
    }
}
