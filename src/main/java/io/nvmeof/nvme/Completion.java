package io.nvmeof.nvme;

/** A completion queue entry: eight bytes of result, then the word that this class makes. */
public final class Completion {
    public static final int BYTES = 16;

    private Completion() {}

    public static long secondWord(int queueHead, int queueId, int commandId, int status) {
        return queueHead | (long) queueId << 16 | (long) commandId << 32 | (long) status << 49;
    }
}
