package io.nvmeof.nvme;

/** The asynchronous events that we send. Each points the host at a log page. */
public enum Notice {
    NAMESPACES_CHANGED(8, 0x00, Opcodes.Log.CHANGED_NAMESPACES),
    DISCOVERY_LOG_CHANGED(31, 0xf0, Opcodes.Log.DISCOVERY);

    private static final int TYPE_NOTICE = 2;

    private final int enableBit;
    private final int information;
    private final int logPage;

    Notice(int enableBit, int information, int logPage) {
        this.enableBit = enableBit;
        this.information = information;
        this.logPage = logPage;
    }

    /** Its bit in OAES and in the Asynchronous Event Configuration feature. */
    public int mask() {
        return 1 << enableBit;
    }

    public int logPage() {
        return logPage;
    }

    /** Dword 0 of the completion that reports it. */
    public int result() {
        return TYPE_NOTICE | information << 8 | logPage << 16;
    }
}
