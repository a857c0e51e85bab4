package io.nvmeof.nvme;

/** The asynchronous events that we send. Each points the host at a log page. */
public enum Notice {
    TEMPERATURE_THRESHOLD(1 << 1, Type.SMART, 0x01, Opcodes.Log.SMART),
    NAMESPACES_CHANGED(1 << 8, Type.NOTICE, 0x00, Opcodes.Log.CHANGED_NAMESPACES),
    ANA_CHANGED(1 << 11, Type.NOTICE, 0x03, Opcodes.Log.ANA),
    DISCOVERY_LOG_CHANGED(1 << 31, Type.NOTICE, 0xf0, Opcodes.Log.DISCOVERY),
    RESERVATION_LOG_AVAILABLE(0, Type.COMMAND_SET, 0x00, Opcodes.Log.RESERVATION_NOTIFICATION);

    private static final class Type {
        static final int SMART = 1;
        static final int NOTICE = 2;
        static final int COMMAND_SET = 6;
    }

    private final int mask;
    private final int type;
    private final int information;
    private final int logPage;

    Notice(int mask, int type, int information, int logPage) {
        this.mask = mask;
        this.type = type;
        this.information = information;
        this.logPage = logPage;
    }

    /** Its bit in OAES and in the Asynchronous Event Configuration feature, or 0 if it is always enabled. */
    public int mask() {
        return mask;
    }

    public int logPage() {
        return logPage;
    }

    /** Dword 0 of the completion that reports it. */
    public int result() {
        return type | information << 8 | logPage << 16;
    }
}
