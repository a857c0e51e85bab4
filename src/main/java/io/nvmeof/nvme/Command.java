package io.nvmeof.nvme;

/**
 * A submission queue entry. It is copied out of the capsule, so what was checked cannot change before it is used. Made
 * once, and loaded for each command.
 */
public final class Command {
    public static final int BYTES = 64;
    public static final int WORDS = BYTES / Long.BYTES;
    public static final int ALL_NAMESPACES = 0xffff_ffff;

    /** SGL identifiers: the type, then the subtype. */
    public static final int SGL_IN_CAPSULE = 0x01;

    public static final int SGL_IN_STREAM = 0x5a;
    public static final int SGL_KEYED = 0x40;
    public static final int SGL_KEYED_INVALIDATE = 0x4f;

    public static final int FUSED_FIRST = 1;
    public static final int FUSED_SECOND = 2;

    private final long[] words = new long[WORDS];

    /** Sets eight bytes, read as little-endian. */
    public void setWord(int index, long value) {
        words[index] = value;
    }

    public int dword(int index) {
        return (int) (words[index >> 1] >>> ((index & 1) * Integer.SIZE));
    }

    /** Two dwords, of which the first is the lower and has an even index. */
    public long qword(int firstDword) {
        return words[firstDword >> 1];
    }

    /** A field of fewer than 32 bits. */
    public int bits(int dword, int lowestBit, int count) {
        return dword(dword) >>> lowestBit & (1 << count) - 1;
    }

    public boolean bit(int dword, int bit) {
        return bits(dword, bit, 1) != 0;
    }

    public int opcode() {
        return bits(0, 0, 8);
    }

    public int fuse() {
        return bits(0, 8, 2);
    }

    /** Fabrics know no PRPs. */
    public boolean usesSgl() {
        return bits(0, 14, 2) == 1;
    }

    public int id() {
        return bits(0, 16, 16);
    }

    public int namespaceId() {
        return dword(1);
    }

    public int fabricsType() {
        return bits(1, 0, 8);
    }

    public int sglIdentifier() {
        return bits(9, 24, 8);
    }

    /** The host's address, or the offset into the capsule's data. */
    public long sglAddress() {
        return qword(6);
    }

    /** Of an SGL that has no key. */
    public long sglBytes() {
        return Integer.toUnsignedLong(dword(8));
    }

    public int sglKeyedBytes() {
        return bits(8, 0, 24);
    }

    public int sglKey() {
        return (int) (qword(8) >>> 24);
    }

    public long startingBlock() {
        return qword(10);
    }

    public int blockCount() {
        return bits(12, 0, 16) + 1;
    }

    public boolean forceUnitAccess() {
        return bit(12, 30);
    }

    /** Of Write Zeroes. */
    public boolean deallocate() {
        return bit(12, 25);
    }
}
