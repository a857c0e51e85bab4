package io.nvmeof.tcp;

import io.nvmeof.nvme.TargetLimits;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeCrc32c;

/**
 * Takes a host's byte stream apart, wherever it is cut. At each moment it wants some bytes at one address: a piece of a
 * header in its own memory, or data at the place that its listener has chosen. It does not allocate.
 */
final class PduReader {
    /** A header with its digest and padding has at most 255 bytes, and a data digest lies behind it. */
    static final int MEMORY_BYTES = 264;

    private static final int DATA_DIGEST = 256;

    /** Hears of each PDU twice: to say where its data goes, and when all of it has come. */
    interface Listener {
        /** Returns the address for the data of the command at {@code entry}. */
        long placeCapsule(long entry, int dataBytes) throws ProtocolException;

        /** @param intact false if the data's digest was wrong */
        void onCapsule(long entry, int dataBytes, boolean intact);

        /** Returns the address for the data. */
        long placeData(int commandId, int tag, long offset, int bytes, boolean last) throws ProtocolException;

        void onData(int bytes, boolean intact);

        void onTermination(int status);

        boolean isOpen();
    }

    private enum Stage {
        COMMON_HEADER,
        REST_OF_HEADER,
        DATA,
        DATA_DIGEST
    }

    private final Terms terms;
    private final NativeCrc32c crc;
    private final Listener listener;
    private final long header;
    private Stage stage = Stage.COMMON_HEADER;
    private long wantedAt;
    private int wantedBytes = Pdu.COMMON_BYTES;
    private long data;
    private int dataBytes;

    /** @param memory {@link #MEMORY_BYTES} of its own */
    PduReader(Terms terms, NativeCrc32c crc, long memory, Listener listener) {
        this.terms = terms;
        this.crc = crc;
        this.listener = listener;
        header = memory;
        wantedAt = header;
    }

    /** Copies the bytes to where they belong. It stops once the listener has closed. */
    void feed(long address, int bytes) throws ProtocolException {
        for (int done = 0; done < bytes && listener.isOpen(); ) {
            int piece = Math.min(bytes - done, wantedBytes);
            Memory.copy(address + done, wantedAt, piece);
            done += piece;
            advance(piece);
        }
    }

    boolean wantsData() {
        return stage == Stage.DATA;
    }

    long wantedAt() {
        return wantedAt;
    }

    int wantedBytes() {
        return wantedBytes;
    }

    boolean isInsidePdu() {
        return stage != Stage.COMMON_HEADER || wantedAt != header;
    }

    /** This many of the wanted bytes are in their place. */
    void advance(int bytes) throws ProtocolException {
        wantedAt += bytes;
        wantedBytes -= bytes;
        if (wantedBytes > 0) {
            return;
        }
        switch (stage) {
            case COMMON_HEADER -> want(Stage.REST_OF_HEADER, wantedAt, checkCommonHeader() - Pdu.COMMON_BYTES);
            case REST_OF_HEADER -> onHeader();
            case DATA -> {
                if (terms.dataDigest()) {
                    want(Stage.DATA_DIGEST, header + DATA_DIGEST, Pdu.DIGEST_BYTES);
                } else {
                    deliver(true);
                }
            }
            case DATA_DIGEST -> deliver(Memory.getInt(header + DATA_DIGEST) == crc.of(data, dataBytes));
        }
    }

    private void want(Stage next, long address, int bytes) {
        stage = next;
        wantedAt = address;
        wantedBytes = bytes;
    }

    /** Returns where the header ends, with its digest and padding. */
    private int checkCommonHeader() throws ProtocolException {
        int type = u8(Pdu.TYPE);
        if (type == Pdu.INIT_REQUEST) {
            throw new ProtocolException(
                    ProtocolException.Kind.OUT_OF_SEQUENCE, 0, "the host sent a second connection request");
        }
        require(type == Pdu.COMMAND || type == Pdu.HOST_DATA || type == Pdu.HOST_TERMINATION, Pdu.TYPE, "type");
        int headerBytes = type == Pdu.COMMAND ? Pdu.COMMAND_HEADER_BYTES : Pdu.HEADER_BYTES;
        require(u8(Pdu.HLEN) == headerBytes, Pdu.HLEN, "header length");
        dataBytes = 0;
        if (type == Pdu.HOST_TERMINATION) {
            return headerBytes;
        }
        require((u8(Pdu.FLAGS) & Pdu.HAS_HEADER_DIGEST) == terms.headerFlag(), Pdu.FLAGS, "flag for a header digest");
        int end = headerBytes + terms.headerDigestBytes();
        long pduBytes = u32(Pdu.PLEN);
        if (type == Pdu.COMMAND && pduBytes == end) {
            return end;
        }
        require(pduBytes > end, Pdu.PLEN, "length");
        require((u8(Pdu.FLAGS) & Pdu.HAS_DATA_DIGEST) == terms.dataFlag(), Pdu.FLAGS, "flag for a data digest");
        int dataOffset = u8(Pdu.PDO) == 0 ? end : u8(Pdu.PDO);
        require(dataOffset >= end && dataOffset % Integer.BYTES == 0, Pdu.PDO, "data offset");
        long bytes = pduBytes - dataOffset - terms.dataDigestBytes();
        require(bytes > 0, Pdu.PLEN, "length");
        checkLimit(bytes, type == Pdu.COMMAND ? Pdu.MAX_CAPSULE_DATA_BYTES : TargetLimits.MAX_TRANSFER_BYTES);
        dataBytes = (int) bytes;
        return dataOffset;
    }

    private void onHeader() throws ProtocolException {
        int type = u8(Pdu.TYPE);
        if (type == Pdu.HOST_TERMINATION) {
            listener.onTermination(u16(Pdu.FES));
            return;
        }
        if (terms.headerDigest()) {
            int stated = Memory.getInt(header + u8(Pdu.HLEN));
            if (stated != crc.of(header, u8(Pdu.HLEN))) {
                throw new ProtocolException(
                        ProtocolException.Kind.HEADER_DIGEST, stated, "the digest of a PDU's header was wrong");
            }
        }
        if (type == Pdu.COMMAND) {
            data = listener.placeCapsule(header + Pdu.COMMON_BYTES, dataBytes);
        } else {
            require(u32(Pdu.DATA_LENGTH) == dataBytes, Pdu.DATA_LENGTH, "data length");
            data = listener.placeData(
                    u16(Pdu.COMMAND_ID),
                    u16(Pdu.TRANSFER_TAG),
                    u32(Pdu.DATA_OFFSET),
                    dataBytes,
                    (u8(Pdu.FLAGS) & Pdu.LAST) != 0);
        }
        if (dataBytes == 0) {
            deliver(true);
        } else {
            want(Stage.DATA, data, dataBytes);
        }
    }

    private void deliver(boolean intact) {
        want(Stage.COMMON_HEADER, header, Pdu.COMMON_BYTES);
        if (u8(Pdu.TYPE) == Pdu.COMMAND) {
            listener.onCapsule(header + Pdu.COMMON_BYTES, dataBytes, intact);
        } else {
            listener.onData(dataBytes, intact);
        }
    }

    /** After a fault: as much of the header as has come. */
    byte[] headerSoFar() {
        return Memory.getBytes(header, stage == Stage.COMMON_HEADER ? Pdu.COMMON_BYTES : u8(Pdu.HLEN));
    }

    static void require(boolean condition, int offset, String field) throws ProtocolException {
        if (!condition) {
            throw ProtocolException.invalid(offset, "the host sent a PDU with a wrong " + field);
        }
    }

    static void checkLimit(long bytes, int limit) throws ProtocolException {
        if (bytes > limit) {
            throw new ProtocolException(
                    ProtocolException.Kind.LIMIT_EXCEEDED,
                    0,
                    "the host sent " + bytes + " bytes of data in a PDU that may have " + limit);
        }
    }

    private int u8(int offset) {
        return Byte.toUnsignedInt(Memory.getByte(header + offset));
    }

    private int u16(int offset) {
        return Short.toUnsignedInt(Memory.getShort(header + offset));
    }

    private long u32(int offset) {
        return Integer.toUnsignedLong(Memory.getInt(header + offset));
    }
}
