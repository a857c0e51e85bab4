package io.nvmeof.tcp;

import io.nvmeof.nvme.Command;

/** The layout of NVMe/TCP's protocol data units. All numbers are little-endian. */
final class Pdu {
    // Types.
    static final int INIT_REQUEST = 0;
    static final int INIT_RESPONSE = 1;
    static final int HOST_TERMINATION = 2;
    static final int TARGET_TERMINATION = 3;
    static final int COMMAND = 4;
    static final int RESPONSE = 5;
    static final int HOST_DATA = 6;
    static final int TARGET_DATA = 7;
    static final int READY_TO_TRANSFER = 9;

    // Flags.
    static final int HAS_HEADER_DIGEST = 1;
    static final int HAS_DATA_DIGEST = 1 << 1;
    static final int LAST = 1 << 2;

    // Offsets in the part of the header that all types have.
    static final int TYPE = 0;
    static final int FLAGS = 1;
    static final int HLEN = 2;
    static final int PDO = 3;
    static final int PLEN = 4;

    // Offsets in the headers of data and of Ready to Transfer.
    static final int COMMAND_ID = 8;
    static final int TRANSFER_TAG = 10;
    static final int DATA_OFFSET = 12;
    static final int DATA_LENGTH = 16;

    /** The offset of a termination request's fatal error status. */
    static final int FES = 8;

    static final int COMMON_BYTES = 8;
    static final int INIT_BYTES = 128;
    static final int COMMAND_HEADER_BYTES = COMMON_BYTES + Command.BYTES;

    /** Of every other type. */
    static final int HEADER_BYTES = 24;

    static final int DIGEST_BYTES = 4;

    /** What admin and fabrics commands may carry, whatever Identify says of I/O commands. */
    static final int MAX_CAPSULE_DATA_BYTES = 8192;

    private Pdu() {}

    /** The common part of a header, as one word. */
    static long common(int type, int flags, int headerBytes, int dataOffset, int pduBytes) {
        return type | (long) flags << 8 | (long) headerBytes << 16 | (long) dataOffset << 24 | (long) pduBytes << 32;
    }
}
