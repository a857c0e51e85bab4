package io.nvmeof.reservation;

import java.util.Arrays;
import java.util.Optional;

/** Whom a reservation keeps out, and from what. */
public enum ReservationType {
    WRITE_EXCLUSIVE(1),
    EXCLUSIVE_ACCESS(2),
    WRITE_EXCLUSIVE_REGISTRANTS_ONLY(3),
    EXCLUSIVE_ACCESS_REGISTRANTS_ONLY(4),
    WRITE_EXCLUSIVE_ALL_REGISTRANTS(5),
    EXCLUSIVE_ACCESS_ALL_REGISTRANTS(6);

    private final int code;

    ReservationType(int code) {
        this.code = code;
    }

    public static Optional<ReservationType> withCode(int code) {
        return Arrays.stream(values()).filter(type -> type.code == code).findAny();
    }

    public int code() {
        return code;
    }

    boolean guardsReads() {
        return code % 2 == 0;
    }

    boolean admitsRegistrants() {
        return code >= WRITE_EXCLUSIVE_REGISTRANTS_ONLY.code;
    }

    boolean isHeldByAllRegistrants() {
        return code >= WRITE_EXCLUSIVE_ALL_REGISTRANTS.code;
    }
}
