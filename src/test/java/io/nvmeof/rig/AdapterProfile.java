package io.nvmeof.rig;

import static io.nvmeof.rig.AdapterProfile.Quirk.BROKEN_INVALIDATION;
import static io.nvmeof.rig.AdapterProfile.Quirk.CLEANS_COMPLETION_QUEUE;
import static io.nvmeof.rig.AdapterProfile.Quirk.CONTIGUOUS_COMPLETION_QUEUE;
import static io.nvmeof.rig.AdapterProfile.Quirk.IWARP;
import static io.nvmeof.rig.AdapterProfile.Quirk.LATE_FLUSH;
import static io.nvmeof.rig.AdapterProfile.Quirk.NEGATIVE_ERRORS;
import static io.nvmeof.rig.AdapterProfile.Quirk.NO_FLUSH_BEFORE_ACCEPT;
import static io.nvmeof.rig.AdapterProfile.Quirk.NO_POST_AFTER_ERROR;
import static io.nvmeof.rig.AdapterProfile.Quirk.POLL_READS_FREED_QUEUE_PAIR;

import java.util.Set;

/**
 * What one provider allows and how it misbehaves. Paths under {@code providers/} are of rdma-core 65, and those under
 * {@code hw/} and {@code sw/} of {@code drivers/infiniband} in Linux 6.12. Where firmware reports a limit, the number is
 * a typical one.
 */
@SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
public enum AdapterProfile {
    /** Follows {@code providers/rxe/rxe.c} and {@code sw/rxe/rxe_param.h}. */
    RXE(0xffffff, 32, 512, 128),
    /** Follows {@code providers/siw/siw.c} and {@code sw/siw/siw.h}. */
    SIW(0x626d74, 6, 80, 128, IWARP, NEGATIVE_ERRORS),
    /** Follows {@code providers/mlx5/verbs.c}, {@code qp.c} and {@code cq.c}. */
    MLX5(0x02c9, 30, 188, 16, LATE_FLUSH, CLEANS_COMPLETION_QUEUE),
    /** Follows {@code providers/mlx4/verbs.c}, {@code qp.c} and {@code cq.c}. */
    MLX4(0x02c9, 32, 1024, 128, LATE_FLUSH, CLEANS_COMPLETION_QUEUE),
    /** Follows {@code providers/bnxt_re/main.h} and {@code verbs.c}, and {@code hw/bnxt_re/qplib_sp.h}. */
    BNXT_RE(0x14e4, 6, 96, 126, LATE_FLUSH, CLEANS_COMPLETION_QUEUE, BROKEN_INVALIDATION),
    /** Follows {@code providers/irdma/uverbs.c}, {@code hw/irdma/user.h} and {@code icrdma_hw.h}. */
    IRDMA_E810(0x8086, 13, 101, 255, LATE_FLUSH, CLEANS_COMPLETION_QUEUE),
    /** Follows {@code providers/irdma/uverbs.c} and {@code hw/irdma/i40iw_hw.h}. */
    IRDMA_X722(0x8086, 3, 48, 127, IWARP, LATE_FLUSH, CLEANS_COMPLETION_QUEUE),
    /** Follows {@code providers/cxgb4/t4.h}, {@code qp.c}, {@code cq.c} and {@code verbs.c}, and {@code hw/cxgb4/cq.c}. */
    CXGB4(
            0x1425,
            4,
            16,
            32,
            IWARP,
            LATE_FLUSH,
            POLL_READS_FREED_QUEUE_PAIR,
            NEGATIVE_ERRORS,
            NO_POST_AFTER_ERROR,
            CONTIGUOUS_COMPLETION_QUEUE),
    /** Follows {@code providers/qedr/qelr_verbs.c}, {@code rdma_common.h} and {@code roce_common.h}. */
    QEDR_ROCE(0x1077, 4, 256, 32, LATE_FLUSH, POLL_READS_FREED_QUEUE_PAIR, NEGATIVE_ERRORS, NO_FLUSH_BEFORE_ACCEPT),
    /** Follows the same files as {@link #QEDR_ROCE}. */
    QEDR_IWARP(0x1077, 4, 256, 32, IWARP, LATE_FLUSH, POLL_READS_FREED_QUEUE_PAIR, NEGATIVE_ERRORS),
    /** Follows {@code providers/erdma/erdma_verbs.c} and {@code erdma_verbs.h}, with the opcodes of before version 60. */
    ERDMA(
            0x1ded,
            1,
            96,
            128,
            IWARP,
            LATE_FLUSH,
            POLL_READS_FREED_QUEUE_PAIR,
            NEGATIVE_ERRORS,
            NO_POST_AFTER_ERROR,
            BROKEN_INVALIDATION),
    /** No real adapter: a vendor that the target does not know, with the least of every limit and every bad habit. */
    UNKNOWN(
            0xabcd,
            1,
            0,
            1,
            LATE_FLUSH,
            POLL_READS_FREED_QUEUE_PAIR,
            NEGATIVE_ERRORS,
            NO_POST_AFTER_ERROR,
            NO_FLUSH_BEFORE_ACCEPT,
            BROKEN_INVALIDATION,
            CONTIGUOUS_COMPLETION_QUEUE);

    public enum Quirk {
        /** The sink of an RDMA READ must allow remote writes. */
        IWARP,
        /** It sets {@code IBV_DEVICE_MEM_MGT_EXTENSIONS}, but a send with invalidate fails. */
        BROKEN_INVALIDATION,
        /** The flush of a failed queue pair comes bit by bit, while the target runs on. */
        LATE_FLUSH,
        /** Receives reach the adapter only with the accept, so before it there is nothing to flush. */
        NO_FLUSH_BEFORE_ACCEPT,
        /** Destroying a queue pair takes its completions out of the queue, under the lock that a poll holds. */
        CLEANS_COMPLETION_QUEUE,
        /**
         * A poll that meets a completion of a destroyed queue pair reads freed memory: always on qedr, and on cxgb4 and
         * erdma if the two calls overlap, which the rig takes for granted.
         */
        POLL_READS_FREED_QUEUE_PAIR,
        /** A post that fails returns the negated error number. */
        NEGATIVE_ERRORS,
        /** A queue pair in the error state refuses work, where others would flush it. */
        NO_POST_AFTER_ERROR,
        /** A completion queue is one physical allocation, of 128 bytes an entry, and no piece over 256 KiB is free. */
        CONTIGUOUS_COMPLETION_QUEUE
    }

    final int vendorId;
    final int maxElements;
    final int maxInlineBytes;
    final int maxOutstandingReads;
    private final Set<Quirk> quirks;

    AdapterProfile(int vendorId, int maxElements, int maxInlineBytes, int maxOutstandingReads, Quirk... quirks) {
        this.vendorId = vendorId;
        this.maxElements = maxElements;
        this.maxInlineBytes = maxInlineBytes;
        this.maxOutstandingReads = maxOutstandingReads;
        this.quirks = Set.of(quirks);
    }

    public boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }
}
