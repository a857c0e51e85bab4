package io.nvmeof.nvme;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** A little-endian data structure, with bounds checks. Writers assume that it began as zeros. */
public final class Struct {
    private final ByteBuffer bytes;

    public Struct(ByteBuffer bytes) {
        this.bytes = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
    }

    public static Struct allocate(int size) {
        return new Struct(ByteBuffer.allocate(size));
    }

    public int size() {
        return bytes.limit();
    }

    public int u8(int offset) {
        return Byte.toUnsignedInt(bytes.get(offset));
    }

    public Struct u8(int offset, int value) {
        bytes.put(offset, (byte) value);
        return this;
    }

    public int u16(int offset) {
        return Short.toUnsignedInt(bytes.getShort(offset));
    }

    public Struct u16(int offset, int value) {
        bytes.putShort(offset, (short) value);
        return this;
    }

    public int u32(int offset) {
        return bytes.getInt(offset);
    }

    public Struct u32(int offset, int value) {
        bytes.putInt(offset, value);
        return this;
    }

    public long u64(int offset) {
        return bytes.getLong(offset);
    }

    public Struct u64(int offset, long value) {
        bytes.putLong(offset, value);
        return this;
    }

    public byte[] bytes(int offset, int length) {
        byte[] copy = new byte[length];
        bytes.get(offset, copy);
        return copy;
    }

    public byte[] toArray() {
        return bytes(0, size());
    }

    public Struct bytes(int offset, byte[] value) {
        bytes.put(offset, value);
        return this;
    }

    /** Identifiers, unlike numbers, have their most significant byte first. */
    public UUID uuid(int offset) {
        return new UUID(Long.reverseBytes(u64(offset)), Long.reverseBytes(u64(offset + Long.BYTES)));
    }

    public Struct uuid(int offset, UUID value) {
        return identifier64(offset, value.getMostSignificantBits())
                .identifier64(offset + Long.BYTES, value.getLeastSignificantBits());
    }

    public Struct identifier64(int offset, long value) {
        return u64(offset, Long.reverseBytes(value));
    }

    /** Pads with spaces, and cuts what does not fit. */
    public Struct ascii(int offset, int length, String text) {
        bytes.put(offset, (text + " ".repeat(length)).getBytes(StandardCharsets.US_ASCII), 0, length);
        return this;
    }

    /** The zeros behind it end it. */
    public Struct utf8(int offset, String text) {
        return bytes(offset, text.getBytes(StandardCharsets.UTF_8));
    }

    /** Takes in the part of {@code source} that overlaps this struct, if the source began at {@code position}. */
    public void overlay(long position, Struct source) {
        long from = Math.max(0, position);
        long to = Math.min(size(), position + source.size());
        if (from < to) {
            bytes.put((int) from, source.bytes, (int) (from - position), (int) (to - from));
        }
    }
}
