package io.nvmeof.nvme;

import java.time.Duration;

/** The controller properties that a fabrics host gets and sets: their offsets and fields. */
public final class Registers {
    public static final int CAP = 0x00;
    public static final int VS = 0x08;
    public static final int CC = 0x14;
    public static final int CSTS = 0x1c;
    public static final int CRTO = 0x68;

    public static final int VERSION_2_0 = 0x0002_0000;

    public static final int CC_ENABLE = 1;
    /** The command set, the page size and the arbitration: we offer only what zero selects. */
    public static final int CC_SELECTIONS = 0x3ff0;

    public static final int CC_SHUTDOWN = 0xc000;
    /** It reads as zero unless a controller can be ready before its media are. */
    public static final int CC_READY_WITHOUT_MEDIA = 1 << 24;

    public static final int CSTS_READY = 1;
    public static final int CSTS_FATAL = 1 << 1;
    public static final int CSTS_SHUTDOWN_OCCURRING = 1 << 2;
    public static final int CSTS_SHUTDOWN_COMPLETE = 2 << 2;
    public static final int CSTS_SHUTDOWN = 3 << 2;

    private static final long CAP_CONTIGUOUS_QUEUES = 1L << 16;
    private static final long CAP_NVM_COMMAND_SET = 1L << 37;
    private static final long CAP_READY_WITH_MEDIA = 1L << 59;

    private Registers() {}

    public static long capabilities(int maxQueueEntries, Duration readyTimeout) {
        return (maxQueueEntries - 1)
                | CAP_CONTIGUOUS_QUEUES
                | timeoutUnits(readyTimeout) << 24
                | CAP_NVM_COMMAND_SET
                | CAP_READY_WITH_MEDIA;
    }

    /** A time as CAP and CRTO state it. */
    public static long timeoutUnits(Duration timeout) {
        return timeout.toMillis() / 500;
    }
}
