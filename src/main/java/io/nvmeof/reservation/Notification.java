package io.nvmeof.reservation;

/** What a host is told when another has changed its reservation or registration. */
public enum Notification {
    REGISTRATION_PREEMPTED(1),
    RESERVATION_RELEASED(2),
    RESERVATION_PREEMPTED(3);

    private final int code;

    Notification(int code) {
        this.code = code;
    }

    /** Its type in the log page, and the number of its bit in the notification mask. */
    public int code() {
        return code;
    }
}
