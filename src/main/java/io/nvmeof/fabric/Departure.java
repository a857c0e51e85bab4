package io.nvmeof.fabric;

/** How a host left a connection that was not yet established. None of these is a fault of the target. */
enum Departure {
    ABANDONED("the host gave up before the target answered"),
    TIMEOUT("the host timed out waiting for the target's answer (reject 4)"),
    CONSUMER_REJECT("the host turned down the target's answer (reject 28)"),
    OTHER_REJECT("the host's connection manager rejected the target's answer"),
    UNREACHABLE("the host never confirmed the target's answer");

    private static final int IB_CM_REJ_TIMEOUT = 4;
    private static final int IB_CM_REJ_CONSUMER_DEFINED = 28;

    private final String words;

    Departure(String words) {
        this.words = words;
    }

    static Departure ofReject(int reason) {
        return switch (reason) {
            case IB_CM_REJ_TIMEOUT -> TIMEOUT;
            case IB_CM_REJ_CONSUMER_DEFINED -> CONSUMER_REJECT;
            default -> OTHER_REJECT;
        };
    }

    String words() {
        return words;
    }
}
