package io.nvmeof.nvme;

/** How good a path is for the namespaces of one ANA group. */
public enum AnaState {
    OPTIMIZED(1),
    NON_OPTIMIZED(2),
    INACCESSIBLE(3);

    /** Groups are numbered from 1 to this. */
    public static final int MAX_GROUP = 128;

    private final int code;

    AnaState(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }
}
