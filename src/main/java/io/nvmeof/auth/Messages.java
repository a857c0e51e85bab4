package io.nvmeof.auth;

import io.nvmeof.auth.AuthenticationFailure.Explanation;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import io.nvmeof.nvme.Struct;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The layouts of the authentication messages. */
final class Messages {
    // The type of a message in the high byte, and its id in the low one.
    static final int NEGOTIATE = 0x0000;
    static final int FAILURE2 = 0x00f0;
    static final int REPLY = 0x0102;
    static final int SUCCESS2 = 0x0104;
    private static final int FAILURE1 = 0x00f1;
    private static final int CHALLENGE = 0x0101;
    private static final int SUCCESS1 = 0x0103;

    private static final int HEADER_BYTES = 8;
    private static final int VALUES = 16;
    private static final int DESCRIPTOR_BYTES = 64;
    private static final int IDS_PER_LIST = 30;
    private static final int PROTOCOL_DHCHAP = 1;

    /** The ids of the hashes and groups that a host can use. */
    record Offer(Set<Integer> hashes, Set<Integer> groups) {}

    /** @param challenge null unless the host wants the controller to prove itself too */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Reply(byte[] response, byte @Nullable [] challenge, int sequence, byte[] publicValue) {}

    private Messages() {}

    static int kind(Struct message) throws AuthenticationFailure {
        require(message.size() >= HEADER_BYTES);
        return message.u8(0) << 8 | message.u8(1);
    }

    static int transaction(Struct message) {
        return message.u16(4);
    }

    static Offer parseNegotiate(Struct message) throws AuthenticationFailure {
        if (message.u8(6) != 0) {
            throw new AuthenticationFailure(
                    Explanation.SECURE_CHANNEL_MISMATCH, "the host asked for a secure channel, which RDMA lacks");
        }
        int end = HEADER_BYTES + message.u8(7) * DESCRIPTOR_BYTES;
        require(end <= message.size());
        for (int at = HEADER_BYTES; at < end; at += DESCRIPTOR_BYTES) {
            if (message.u8(at) == PROTOCOL_DHCHAP) {
                return new Offer(
                        ids(message, at + 4, message.u8(at + 2)),
                        ids(message, at + 4 + IDS_PER_LIST, message.u8(at + 3)));
            }
        }
        throw new AuthenticationFailure(Explanation.PROTOCOL_NOT_USABLE, "the host did not offer DH-HMAC-CHAP");
    }

    private static Set<Integer> ids(Struct message, int offset, int count) throws AuthenticationFailure {
        require(count <= IDS_PER_LIST);
        return IntStream.range(offset, offset + count).mapToObj(message::u8).collect(Collectors.toSet());
    }

    static Reply parseReply(Struct message, DhchapHash hash, DhchapGroup group) throws AuthenticationFailure {
        int length = hash.bytes();
        require(message.size() >= VALUES + 2 * length + group.bytes()
                && message.u8(6) == length
                && message.u8(8) <= 1
                && message.u16(10) == group.bytes());
        return new Reply(
                message.bytes(VALUES, length),
                message.u8(8) == 0 ? null : message.bytes(VALUES + length, length),
                message.u32(12),
                message.bytes(VALUES + 2 * length, group.bytes()));
    }

    static Struct challenge(
            int transaction, DhchapHash hash, DhchapGroup group, int sequence, byte[] challenge, byte[] publicValue) {
        return start(CHALLENGE, transaction, VALUES + challenge.length + publicValue.length)
                .u8(6, hash.bytes())
                .u8(8, hash.id())
                .u8(9, group.id())
                .u16(10, publicValue.length)
                .u32(12, sequence)
                .bytes(VALUES, challenge)
                .bytes(VALUES + challenge.length, publicValue);
    }

    /** @param response empty if the host set no challenge */
    static Struct success1(int transaction, DhchapHash hash, byte[] response) {
        return start(SUCCESS1, transaction, VALUES + response.length)
                .u8(6, hash.bytes())
                .u8(8, response.length == 0 ? 0 : 1)
                .bytes(VALUES, response);
    }

    static Struct failure1(int transaction, Explanation explanation) {
        return start(FAILURE1, transaction, HEADER_BYTES).u8(6, 1).u8(7, explanation.code);
    }

    private static Struct start(int kind, int transaction, int bytes) {
        return Struct.allocate(bytes).u8(0, kind >> 8).u8(1, kind).u16(4, transaction);
    }

    private static void require(boolean sound) throws AuthenticationFailure {
        if (!sound) {
            throw new AuthenticationFailure(
                    Explanation.INCORRECT_PAYLOAD, "the host sent a malformed authentication message");
        }
    }
}
