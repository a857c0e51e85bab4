package io.nvmeof.sys;

import io.nvmeof.bindings.VerbsH;
import java.lang.foreign.Arena;

/** The changes of a queue pair's state that are not left to librdmacm. */
final class QueuePairStates {
    private static final NativeFunction MODIFY =
            NativeFunction.of("ibv_modify_qp", VerbsH.ibv_modify_qp$address(), VerbsH.ibv_modify_qp$descriptor());

    private QueuePairStates() {}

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
