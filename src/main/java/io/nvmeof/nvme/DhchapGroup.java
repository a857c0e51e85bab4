package io.nvmeof.nvme;

/** The Diffie-Hellman groups of DH-HMAC-CHAP: none, and those of RFC 7919. */
public enum DhchapGroup {
    NULL(0, 0),
    FFDHE2048(1, 2048),
    FFDHE3072(2, 3072),
    FFDHE4096(3, 4096),
    FFDHE6144(4, 6144),
    FFDHE8192(5, 8192);

    private final int id;
    private final int bits;

    DhchapGroup(int id, int bits) {
        this.id = id;
        this.bits = bits;
    }

    public int id() {
        return id;
    }

    /** The size of a public value. */
    public int bytes() {
        return bits / Byte.SIZE;
    }
}
