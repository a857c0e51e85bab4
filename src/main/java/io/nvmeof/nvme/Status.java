package io.nvmeof.nvme;

/**
 * The status field of a completion, without its phase bit. Those that a retry cannot cure carry Do Not Retry. It must
 * never go on a passing condition: a Linux host that gets it for a reconnect deletes the disk.
 */
public final class Status {
    public static final int SUCCESS = 0;
    public static final int DO_NOT_RETRY = 0x4000;
    /** Asks the host to wait for the controller's first retry delay. */
    public static final int RETRY_DELAY = 0x0800;

    public static final int INTERNAL_ERROR = 0x006;
    public static final int ABORT_REQUESTED = 0x007;
    public static final int ABORTED_QUEUE_DELETED = 0x008;
    public static final int ABORTED_FAILED_FUSED = 0x009;
    public static final int ABORTED_MISSING_FUSED = 0x00a;
    public static final int TRANSIENT_TRANSPORT_ERROR = 0x022;
    public static final int NAMESPACE_NOT_READY = 0x082;
    public static final int CONNECT_CONTROLLER_BUSY = 0x181;
    public static final int WRITE_FAULT = 0x280;
    public static final int UNRECOVERED_READ_ERROR = 0x281;
    /** A path status with no cause. Linux sends the command again, and with native multipath counts no retry. */
    public static final int INTERNAL_PATH_ERROR = 0x300;

    /** A path status: the host tries another path. */
    public static final int ANA_INACCESSIBLE = 0x302;

    public static final int INVALID_OPCODE = 0x001 | DO_NOT_RETRY;
    public static final int INVALID_FIELD = 0x002 | DO_NOT_RETRY;
    public static final int INVALID_NAMESPACE = 0x00b | DO_NOT_RETRY;
    public static final int COMMAND_SEQUENCE_ERROR = 0x00c | DO_NOT_RETRY;
    public static final int DATA_SGL_LENGTH_INVALID = 0x00f | DO_NOT_RETRY;
    public static final int SGL_DESCRIPTOR_TYPE_INVALID = 0x011 | DO_NOT_RETRY;
    public static final int ATOMIC_WRITE_UNIT_EXCEEDED = 0x014 | DO_NOT_RETRY;
    public static final int SGL_OFFSET_INVALID = 0x016 | DO_NOT_RETRY;
    public static final int HOST_ID_INCONSISTENT_FORMAT = 0x018 | DO_NOT_RETRY;
    public static final int ABORTED_PREEMPTED = 0x01b | DO_NOT_RETRY;
    public static final int NAMESPACE_WRITE_PROTECTED = 0x020 | DO_NOT_RETRY;
    public static final int HOST_ID_NOT_INITIALIZED = 0x027 | DO_NOT_RETRY;
    public static final int LBA_OUT_OF_RANGE = 0x080 | DO_NOT_RETRY;
    public static final int CAPACITY_EXCEEDED = 0x081 | DO_NOT_RETRY;
    public static final int RESERVATION_CONFLICT = 0x083 | DO_NOT_RETRY;
    public static final int ASYNC_EVENT_LIMIT_EXCEEDED = 0x105 | DO_NOT_RETRY;
    public static final int INVALID_LOG_PAGE = 0x109 | DO_NOT_RETRY;
    public static final int FEATURE_NOT_SAVEABLE = 0x10d | DO_NOT_RETRY;
    public static final int FEATURE_NOT_CHANGEABLE = 0x10e | DO_NOT_RETRY;
    public static final int CONNECT_INCOMPATIBLE_FORMAT = 0x180 | DO_NOT_RETRY;
    public static final int CONNECT_INVALID_PARAMETERS = 0x182 | DO_NOT_RETRY;
    public static final int CONNECT_INVALID_HOST = 0x184 | DO_NOT_RETRY;
    public static final int AUTHENTICATION_REQUIRED = 0x191 | DO_NOT_RETRY;
    public static final int COMPARE_FAILURE = 0x285 | DO_NOT_RETRY;

    private Status() {}

    public static int retryable(int status) {
        return status & ~DO_NOT_RETRY;
    }
}
