package io.nvmeof.tcp;

import io.nvmeof.sys.Errno;
import io.nvmeof.sys.Memory;
import io.nvmeof.sys.NativeCrc32c;
import io.nvmeof.sys.net.IoVectors;
import io.nvmeof.sys.net.Sockets;

/**
 * The PDUs that one connection has yet to send, in order. It writes their headers into each request's own memory and
 * copies no data, so both must stay as they are until {@link #hasSent} says so. It does not allocate.
 */
final class PduWriter {
    /** For one request: a data header with its padding, and behind that a data digest and the response. */
    static final int REQUEST_BYTES = 192;

    /** A header, the data, and the rest. */
    static final int PIECES_PER_REQUEST = 3;

    /** Behind the most padding that an alignment can ask for. */
    private static final int RESPONSE = 136;

    private final Terms terms;
    private final NativeCrc32c crc;
    private final IoVectors unsent;
    private final int headerBytes;
    private final int dataOffset;
    private long added;
    private long sent;

    PduWriter(Terms terms, NativeCrc32c crc, IoVectors unsent) {
        this.terms = terms;
        this.crc = crc;
        this.unsent = unsent;
        headerBytes = Pdu.HEADER_BYTES + terms.headerDigestBytes();
        dataOffset = Math.ceilDiv(headerBytes, terms.dataAlignment()) * terms.dataAlignment();
    }

    /** Asks for all of a command's data at once. Returns where the PDU ends in the stream. */
    long addReadyToTransfer(long memory, int commandId, int tag, int bytes) {
        putHeader(memory, Pdu.READY_TO_TRANSFER, 0, 0, headerBytes, commandId | (long) tag << 16, bytes);
        return add(memory, headerBytes);
    }

    /** A response must follow, as it carries the data's digest. */
    void addData(long memory, int commandId, long data, int bytes) {
        int pduBytes = dataOffset + bytes + terms.dataDigestBytes();
        putHeader(memory, Pdu.TARGET_DATA, Pdu.LAST | terms.dataFlag(), dataOffset, pduBytes, commandId, bytes);
        add(memory, dataOffset);
        add(data, bytes);
        if (terms.dataDigest()) {
            Memory.putInt(memory + RESPONSE - Pdu.DIGEST_BYTES, crc.of(data, bytes));
        }
    }

    /** Returns where the PDU ends in the stream. */
    long addResponse(long memory, boolean afterData, long firstWord, long secondWord) {
        putHeader(memory + RESPONSE, Pdu.RESPONSE, 0, 0, headerBytes, firstWord, secondWord);
        int digestBytes = afterData ? terms.dataDigestBytes() : 0;
        return add(memory + RESPONSE - digestBytes, digestBytes + headerBytes);
    }

    private void putHeader(long at, int type, int flags, int offset, int pduBytes, long second, long third) {
        Memory.putLong(at, Pdu.common(type, flags | terms.headerFlag(), Pdu.HEADER_BYTES, offset, pduBytes));
        Memory.putLong(at + Long.BYTES, second);
        Memory.putLong(at + 2 * Long.BYTES, third);
        if (terms.headerDigest()) {
            Memory.putInt(at + Pdu.HEADER_BYTES, crc.of(at, Pdu.HEADER_BYTES));
        }
    }

    private long add(long address, int bytes) {
        unsent.add(address, bytes);
        added += bytes;
        return added;
    }

    /** Gives the socket as much as it takes. Returns 0 or an error number. */
    int flush(int fd) {
        long result = unsent.isEmpty() ? 0 : Sockets.send(fd, unsent);
        if (result < 0) {
            return result == -Errno.EAGAIN ? 0 : (int) -result;
        }
        unsent.advance(result);
        sent += result;
        return 0;
    }

    boolean hasSent(long position) {
        return sent >= position;
    }

    long unsentBytes() {
        return added - sent;
    }

    boolean isEmpty() {
        return unsent.isEmpty();
    }
}
