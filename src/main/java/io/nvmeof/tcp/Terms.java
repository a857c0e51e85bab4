package io.nvmeof.tcp;

import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TargetLimits;

/**
 * What a host has asked for in its first PDU. All of it is granted.
 *
 * @param dataAlignment data for the host begins at a multiple of this in its PDU
 */
record Terms(boolean headerDigest, boolean dataDigest, int dataAlignment) {
    private static final int VERSION = 8;
    private static final int ALIGNMENT = 10;
    private static final int DIGESTS = 11;
    private static final int MAX_HOST_DATA = 12;
    private static final int MAX_ALIGNMENT_CODE = 31;
    private static final int TLS_HANDSHAKE = 0x16;

    /** Needs only the common header, so that a client of another protocol is not waited for. */
    static void checkStart(Struct request) throws ProtocolException {
        int type = request.u8(Pdu.TYPE);
        if (type == TLS_HANDSHAKE) {
            throw ProtocolException.invalid(Pdu.TYPE, "the client asked for TLS, which this target does not offer");
        }
        if (type == Pdu.COMMAND || type == Pdu.HOST_DATA) {
            throw new ProtocolException(
                    ProtocolException.Kind.OUT_OF_SEQUENCE, 0, "the host did not begin with a connection request");
        }
        int wrong = type != Pdu.INIT_REQUEST ? Pdu.TYPE : request.u8(Pdu.HLEN) != Pdu.INIT_BYTES ? Pdu.HLEN : Pdu.PLEN;
        if (wrong != Pdu.PLEN || request.u32(Pdu.PLEN) != Pdu.INIT_BYTES) {
            throw ProtocolException.invalid(wrong, "the client does not speak NVMe/TCP");
        }
    }

    static Terms parse(Struct request) throws ProtocolException {
        if (request.u16(VERSION) != 0) {
            throw new ProtocolException(
                    ProtocolException.Kind.UNSUPPORTED_PARAMETER,
                    VERSION,
                    "the host asked for version " + request.u16(VERSION) + " of the PDU format, and only 0 exists");
        }
        if (request.u8(ALIGNMENT) > MAX_ALIGNMENT_CODE) {
            throw ProtocolException.invalid(ALIGNMENT, "the host asked for an alignment of more than 128 bytes");
        }
        int digests = request.u8(DIGESTS);
        return new Terms(
                (digests & Pdu.HAS_HEADER_DIGEST) != 0,
                (digests & Pdu.HAS_DATA_DIGEST) != 0,
                (request.u8(ALIGNMENT) + 1) * Integer.BYTES);
    }

    byte[] response() {
        return Struct.allocate(Pdu.INIT_BYTES)
                .u64(0, Pdu.common(Pdu.INIT_RESPONSE, 0, Pdu.INIT_BYTES, 0, Pdu.INIT_BYTES))
                .u8(DIGESTS, headerFlag() | dataFlag())
                .u32(MAX_HOST_DATA, TargetLimits.MAX_TRANSFER_BYTES)
                .toArray();
    }

    int headerFlag() {
        return headerDigest ? Pdu.HAS_HEADER_DIGEST : 0;
    }

    int dataFlag() {
        return dataDigest ? Pdu.HAS_DATA_DIGEST : 0;
    }

    int headerDigestBytes() {
        return headerDigest ? Pdu.DIGEST_BYTES : 0;
    }

    int dataDigestBytes() {
        return dataDigest ? Pdu.DIGEST_BYTES : 0;
    }
}
