package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.RdmaQpH;
import io.nvmeof.bindings.VerbsH;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.HotCalls;
import io.nvmeof.sys.Libc;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** {@link Verbs} on libibverbs. */
public final class NativeVerbs implements Verbs {
    private static final NativeFunction QUERY_DEVICE = NativeFunction.of(
            "ibv_query_device", VerbsH.ibv_query_device$address(), VerbsH.ibv_query_device$descriptor());
    private static final NativeFunction ALLOC_PD =
            NativeFunction.of("ibv_alloc_pd", VerbsH.ibv_alloc_pd$address(), VerbsH.ibv_alloc_pd$descriptor());
    private static final NativeFunction DEALLOC_PD =
            NativeFunction.of("ibv_dealloc_pd", VerbsH.ibv_dealloc_pd$address(), VerbsH.ibv_dealloc_pd$descriptor());
    private static final NativeFunction REG_MR =
            NativeFunction.of("ibv_reg_mr", VerbsH.ibv_reg_mr$address(), VerbsH.ibv_reg_mr$descriptor());
    private static final NativeFunction DEREG_MR =
            NativeFunction.of("ibv_dereg_mr", VerbsH.ibv_dereg_mr$address(), VerbsH.ibv_dereg_mr$descriptor());
    private static final NativeFunction CREATE_CHANNEL = NativeFunction.of(
            "ibv_create_comp_channel",
            VerbsH.ibv_create_comp_channel$address(),
            VerbsH.ibv_create_comp_channel$descriptor());
    private static final NativeFunction DESTROY_CHANNEL = NativeFunction.of(
            "ibv_destroy_comp_channel",
            VerbsH.ibv_destroy_comp_channel$address(),
            VerbsH.ibv_destroy_comp_channel$descriptor());
    private static final NativeFunction CREATE_CQ =
            NativeFunction.of("ibv_create_cq", VerbsH.ibv_create_cq$address(), VerbsH.ibv_create_cq$descriptor());
    private static final NativeFunction ACK_CQ_EVENTS = NativeFunction.of(
            "ibv_ack_cq_events", VerbsH.ibv_ack_cq_events$address(), VerbsH.ibv_ack_cq_events$descriptor());
    private static final NativeFunction DESTROY_CQ =
            NativeFunction.of("ibv_destroy_cq", VerbsH.ibv_destroy_cq$address(), VerbsH.ibv_destroy_cq$descriptor());
    private static final NativeFunction CREATE_QP =
            NativeFunction.of("rdma_create_qp", RdmaQpH.rdma_create_qp$address(), RdmaQpH.rdma_create_qp$descriptor());
    private static final NativeFunction DESTROY_QP = NativeFunction.of(
            "rdma_destroy_qp", RdmaQpH.rdma_destroy_qp$address(), RdmaQpH.rdma_destroy_qp$descriptor());

    @Override
    public DeviceLimits queryDevice(long context) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long attributes =
                    arena.allocate(VerbsH.sizeof__ibv_device_attr(), Long.BYTES).address();
            QUERY_DEVICE.callForStatus(context, attributes);
            long device = Memory.getLong(context + VerbsH.ibv_context__device());
            return new DeviceLimits(
                    Memory.getInt(device + VerbsH.ibv_device__transport_type()) == VerbsH.IBV_TRANSPORT_IWARP(),
                    Memory.getInt(attributes + VerbsH.ibv_device_attr__vendor_id()),
                    (Memory.getInt(attributes + VerbsH.ibv_device_attr__device_cap_flags())
                                    & VerbsH.IBV_DEVICE_MEM_MGT_EXTENSIONS())
                            != 0,
                    Memory.getInt(attributes + VerbsH.ibv_device_attr__max_qp_wr()),
                    Memory.getInt(attributes + VerbsH.ibv_device_attr__max_sge()),
                    Memory.getInt(attributes + VerbsH.ibv_device_attr__max_cqe()),
                    Memory.getInt(attributes + VerbsH.ibv_device_attr__max_qp_init_rd_atom()));
        }
    }

    @Override
    public long allocateProtectionDomain(long context) throws NativeException {
        return ALLOC_PD.callForPointer(context);
    }

    @Override
    public void freeProtectionDomain(long domain) {
        DEALLOC_PD.call(domain);
    }

    @Override
    public MemoryRegion register(long domain, long address, long bytes, Writers writers) throws NativeException {
        int access = switch (writers) {
            case NOBODY -> 0;
            case ADAPTER -> VerbsH.IBV_ACCESS_LOCAL_WRITE();
            case ADAPTER_AND_PEER -> VerbsH.IBV_ACCESS_LOCAL_WRITE() | VerbsH.IBV_ACCESS_REMOTE_WRITE();
        };
        try {
            // Data is only read after its completion, so its order on the bus does not matter. A kernel may ignore the
            // flag.
            long region = REG_MR.callForPointer(domain, address, bytes, access | VerbsH.IBV_ACCESS_RELAXED_ORDERING());
            return new MemoryRegion(region, Memory.getInt(region + VerbsH.ibv_mr__lkey()));
        } catch (NativeException failure) {
            throw explainLockedMemory(failure, bytes);
        }
    }

    private static NativeException explainLockedMemory(NativeException failure, long bytes) {
        long limit = Libc.lockedMemoryLimit();
        if (limit < 0 || (failure.errno() != Errno.ENOMEM && failure.errno() != Errno.EPERM)) {
            return failure;
        }
        return new NativeException(
                ("cannot lock %d KiB more for RDMA, as the memlock limit is %d KiB: raise it (ulimit -l unlimited, or "
                                + "LimitMEMLOCK=infinity in systemd), or run as root with the IPC_LOCK capability")
                        .formatted(bytes >> 10, limit >> 10),
                failure.errno());
    }

    @Override
    public void deregister(MemoryRegion region) {
        DEREG_MR.call(region.handle());
    }

    @Override
    public CompletionChannel createChannel(long context) throws NativeException {
        long handle = CREATE_CHANNEL.callForPointer(context);
        var channel = new CompletionChannel(handle, Memory.getInt(handle + VerbsH.ibv_comp_channel__fd()));
        try {
            Libc.setNonBlocking(channel.fd());
        } catch (NativeException failure) {
            destroyChannel(channel);
            throw failure;
        }
        return channel;
    }

    @Override
    public void destroyChannel(CompletionChannel channel) {
        DESTROY_CHANNEL.call(channel.handle());
    }

    @Override
    public long createCompletionQueue(long context, int entries, CompletionChannel channel, int vector)
            throws NativeException {
        int vectors = Math.max(1, Memory.getInt(context + VerbsH.ibv_context__num_comp_vectors()));
        return CREATE_CQ.callForPointer(context, entries, 0, channel.handle(), vector % vectors);
    }

    @Override
    public void destroyCompletionQueue(long completionQueue, int eventsTaken) {
        // Acknowledging takes a mutex, so it is done once, here. Without it the destroy would wait for ever.
        ACK_CQ_EVENTS.call(completionQueue, eventsTaken);
        DESTROY_CQ.call(completionQueue);
    }

    @Override
    public CreatedQueuePair createQueuePair(long cmId, long domain, long completionQueue, QueuePairSize size)
            throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = arena.allocate(VerbsH.sizeof__ibv_qp_init_attr(), Long.BYTES)
                    .address();
            Memory.putLong(attributes + VerbsH.ibv_qp_init_attr__send_cq(), completionQueue);
            Memory.putLong(attributes + VerbsH.ibv_qp_init_attr__recv_cq(), completionQueue);
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_send_wr(), size.sendDepth());
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_recv_wr(), size.receiveDepth());
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_send_sge(), 1);
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_recv_sge(), size.receiveElements());
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__max_inline_data(), size.inlineBytes());
            Memory.putInt(attributes + VerbsH.ibv_qp_init_attr__qp_type(), VerbsH.IBV_QPT_RC());
            CREATE_QP.callForStatus(cmId, domain, attributes);
            return new CreatedQueuePair(
                    Memory.getLong(cmId + RdmaQpH.rdma_cm_id__qp()),
                    Memory.getInt(attributes + VerbsH.ibv_qp_init_attr__max_inline_data()));
        }
    }

    @Override
    public void flush(long queuePair) {
        QueuePairStates.fail(queuePair);
    }

    @Override
    public void destroyQueuePair(long cmId) {
        DESTROY_QP.call(cmId);
    }

    @Override
    public int postSend(long queuePair, long firstRequest, long refused) {
        return post(VerbsH.ibv_context__post_send(), queuePair, firstRequest, refused);
    }

    @Override
    public int postReceive(long queuePair, long firstRequest, long refused) {
        return post(VerbsH.ibv_context__post_recv(), queuePair, firstRequest, refused);
    }

    private static int post(int operation, long queuePair, long firstRequest, long refused) {
        return HotCalls.call(
                provider(queuePair + VerbsH.ibv_qp__context(), operation), queuePair, firstRequest, refused, 0);
    }

    @Override
    public int poll(long completionQueue, int maxCompletions, long completions) {
        MemorySegment function = provider(completionQueue + VerbsH.ibv_cq__context(), VerbsH.ibv_context__poll_cq());
        return HotCalls.call(function, completionQueue, maxCompletions, completions, 0);
    }

    @Override
    public int arm(long completionQueue) {
        MemorySegment function =
                provider(completionQueue + VerbsH.ibv_cq__context(), VerbsH.ibv_context__req_notify_cq());
        return HotCalls.call(function, completionQueue, 0, 0, 0);
    }

    /** One of the provider's own functions, which C reaches through inline functions. */
    private static MemorySegment provider(long contextField, int operation) {
        return FunctionPointers.segment(Memory.getLong(Memory.getLong(contextField) + operation));
    }

    @Override
    public long takeEvent(CompletionChannel channel, long scratch) {
        int result =
                HotCalls.call(VerbsH.ibv_get_cq_event$address(), channel.handle(), scratch, scratch + Long.BYTES, 0);
        return result == 0 ? Memory.getLong(scratch) : 0;
    }
}
