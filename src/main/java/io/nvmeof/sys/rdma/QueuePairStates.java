package io.nvmeof.sys.rdma;

import io.nvmeof.bindings.RdmaQpH;
import io.nvmeof.bindings.VerbsH;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFunction;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.function.LongConsumer;

/** The changes of a queue pair's state that are not left to librdmacm. */
final class QueuePairStates {
    private static final NativeFunction MODIFY =
            NativeFunction.of("ibv_modify_qp", VerbsH.ibv_modify_qp$address(), VerbsH.ibv_modify_qp$descriptor());

    private static final NativeFunction PROPOSE = NativeFunction.of(
            "rdma_init_qp_attr", RdmaQpH.rdma_init_qp_attr$address(), RdmaQpH.rdma_init_qp_attr$descriptor());

    private QueuePairStates() {}

    /** Takes the steps that {@code rdma_accept} would, but for the traffic class. The host may read nothing of ours. */
    static void makeReady(long cmId, long queuePair, int initiatorDepth, int trafficClass) throws NativeException {
        advance(cmId, queuePair, VerbsH.IBV_QPS_INIT(), _ -> {});
        advance(cmId, queuePair, VerbsH.IBV_QPS_RTR(), attributes -> {
            Memory.putByte(attributes + VerbsH.ibv_qp_attr__max_dest_rd_atomic(), (byte) 0);
            Memory.putByte(attributes + VerbsH.ibv_qp_attr__traffic_class(), (byte) trafficClass);
        });
        advance(
                cmId,
                queuePair,
                VerbsH.IBV_QPS_RTS(),
                attributes -> Memory.putByte(attributes + VerbsH.ibv_qp_attr__max_rd_atomic(), (byte) initiatorDepth));
    }

    /** @param amend changes the attributes that the connection manager proposes for the state */
    private static void advance(long cmId, long queuePair, int state, LongConsumer amend) throws NativeException {
        try (Arena arena = Arena.ofConfined()) {
            long attributes = attributes(arena, state);
            long mask = arena.allocate(ValueLayout.JAVA_INT).address();
            PROPOSE.callChecked(cmId, attributes, mask);
            amend.accept(attributes);
            MODIFY.callForStatus(queuePair, attributes, Memory.getInt(mask));
        }
    }

    /** The call is refused if the device is gone, and by cxgb4 during a close, which then flushes all the same. */
    static void fail(long queuePair) {
        try (Arena arena = Arena.ofConfined()) {
            MODIFY.call(queuePair, attributes(arena, VerbsH.IBV_QPS_ERR()), VerbsH.IBV_QP_STATE());
        }
    }

    private static long attributes(Arena arena, int state) {
        long attributes =
                arena.allocate(VerbsH.sizeof__ibv_qp_attr(), Long.BYTES).address();
        Memory.putInt(attributes + VerbsH.ibv_qp_attr__qp_state(), state);
        return attributes;
    }
}
