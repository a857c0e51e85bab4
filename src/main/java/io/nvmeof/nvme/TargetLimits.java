package io.nvmeof.nvme;

import java.time.Duration;

/** What controllers offer to hosts. */
public final class TargetLimits {
    public static final int MAX_QUEUE_ENTRIES = 128;
    public static final int MAX_IO_QUEUES = 128;
    public static final int MAX_TRANSFER_BYTES = 1 << 20;
    public static final int IN_CAPSULE_BYTES = 4096;
    public static final int MAX_NAMESPACE_ID = 8192;

    /**
     * How long a queue may exist without a Connect command that succeeds. For an I/O queue the time begins again whenever
     * its host opens or connects another.
     */
    public static final Duration CONNECT_DEADLINE = Duration.ofSeconds(20);

    /** How long a host can keep a queue without a Connect, and a controller without a keep-alive, in that way. */
    public static final Duration SET_UP_DEADLINE = Duration.ofMinutes(5);

    /** How long after its Connect command a queue may take to authenticate. */
    public static final Duration AUTHENTICATION_DEADLINE = Duration.ofSeconds(60);

    private TargetLimits() {}
}
