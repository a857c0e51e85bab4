package io.nvmeof.tcp;

import static java.util.Objects.requireNonNull;

import io.nvmeof.nvme.Struct;
import java.util.Arrays;

/** A host has broken the protocol, so that nothing more on its connection can be trusted. The message says how. */
final class ProtocolException extends Exception {
    private static final long serialVersionUID = 1;
    private static final int FEI = 10;
    private static final int MOST_QUOTED_BYTES = 128;

    /** The fatal error statuses of a termination request. */
    enum Kind {
        INVALID_FIELD(1),
        OUT_OF_SEQUENCE(2),
        HEADER_DIGEST(3),
        OUT_OF_RANGE(4),
        LIMIT_EXCEEDED(5),
        UNSUPPORTED_PARAMETER(6);

        private final int status;

        Kind(int status) {
            this.status = status;
        }
    }

    private final Kind kind;
    private final int information;

    /** @param information the offset of the field at fault, or the digest that was wrong; otherwise 0 */
    ProtocolException(Kind kind, int information, String message) {
        super(message, null, false, false);
        this.kind = kind;
        this.information = information;
    }

    static ProtocolException invalid(int offset, String message) {
        return new ProtocolException(Kind.INVALID_FIELD, offset, message);
    }

    String reason() {
        return requireNonNull(getMessage());
    }

    /** The PDU that tells the host, which quotes the header at fault. It never has a digest. */
    byte[] termination(byte[] header) {
        byte[] quoted = Arrays.copyOf(header, Math.min(header.length, MOST_QUOTED_BYTES));
        int bytes = Pdu.HEADER_BYTES + quoted.length;
        return Struct.allocate(bytes)
                .u64(0, Pdu.common(Pdu.TARGET_TERMINATION, 0, Pdu.HEADER_BYTES, 0, bytes))
                .u16(Pdu.FES, kind.status)
                .u32(FEI, information)
                .bytes(Pdu.HEADER_BYTES, quoted)
                .toArray();
    }
}
