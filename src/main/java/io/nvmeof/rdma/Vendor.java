package io.nvmeof.rdma;

import io.nvmeof.sys.rdma.Verbs;
import java.util.stream.Stream;

/** What the source of a vendor's providers shows, and no query tells. Of any other vendor the least is assumed. */
enum Vendor {
    MELLANOX(0x02c9, true, true),
    INTEL(0x8086, true, true),
    /** It advertises send with invalidate, but its provider maps that opcode to an invalid one. */
    BROADCOM(0x14e4, false, true),
    CHELSIO(0x1425, true, false),
    QLOGIC(0x1077, true, false),
    SOFT_ROCE(0xffffff, true, true),
    SOFT_IWARP(0x626d74, true, true),
    /** Alibaba is among these, as only recent versions of its provider can send with invalidate. */
    OTHER(-1, false, false);

    private final int id;
    private final boolean sendsWithInvalidate;
    private final boolean toleratesLeftoverWork;

    Vendor(int id, boolean sendsWithInvalidate, boolean toleratesLeftoverWork) {
        this.id = id;
        this.sendsWithInvalidate = sendsWithInvalidate;
        this.toleratesLeftoverWork = toleratesLeftoverWork;
    }

    static Vendor of(Verbs.DeviceLimits device) {
        return Stream.of(values())
                .filter(vendor -> vendor.id == device.vendorId())
                .findFirst()
                .orElse(OTHER);
    }

    /** A plain send is always right: the host then invalidates its key by itself. */
    boolean sendsWithInvalidate() {
        return sendsWithInvalidate;
    }

    /** Whether a queue pair that still has work may be destroyed while its completion queue is being polled. */
    boolean toleratesLeftoverWork() {
        return toleratesLeftoverWork;
    }
}
