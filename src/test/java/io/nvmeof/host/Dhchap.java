package io.nvmeof.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.auth.DiffieHellman;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Struct;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Base64;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** A test host's side of one DH-HMAC-CHAP transaction, a message at a time. */
public final class Dhchap {
    private static final int TRANSACTION = 0x1234;
    private static final int SEQUENCE = 77;

    private final HostQueue queue;
    private final String hostNqn;
    private final String subsystemNqn;
    private DhchapHash hash = DhchapHash.SHA256;
    private byte[] sessionKey = {};

    public Dhchap(HostQueue queue, String hostNqn, String subsystemNqn) {
        this.queue = queue;
        this.hostNqn = hostNqn;
        this.subsystemNqn = subsystemNqn;
    }

    /** The text of a key whose secret repeats one byte. */
    public static String keyText(int hashId, int bytes, int filler) {
        byte[] secret = new byte[bytes];
        Arrays.fill(secret, (byte) filler);
        var crc = new CRC32();
        crc.update(secret);
        Struct whole = Struct.allocate(bytes + 4).bytes(0, secret).u32(bytes, (int) crc.getValue());
        return "DHHC-1:0" + hashId + ":" + Base64.getEncoder().encodeToString(whole.toArray()) + ":";
    }

    public static Cmd send(Struct message) {
        return Cmd.fabrics(Opcodes.Fabrics.AUTHENTICATION_SEND)
                .dword(10, 0xe901_0100)
                .dword(11, message.size())
                .sending(message.toArray());
    }

    public static Cmd receive() {
        return Cmd.fabrics(Opcodes.Fabrics.AUTHENTICATION_RECEIVE)
                .dword(10, 0xe901_0100)
                .dword(11, 4096)
                .receiving(4096);
    }

    public static Struct negotiation(DhchapHash hash, DhchapGroup group) {
        return message(0, 0, 72)
                .u8(7, 1)
                .u8(8, 1)
                .u8(10, 1)
                .u8(11, 1)
                .u8(12, hash.id())
                .u8(42, group.id());
    }

    public static Struct message(int type, int id, int bytes) {
        return Struct.allocate(bytes).u8(0, type).u8(1, id).u16(4, TRANSACTION);
    }

    /** The explanation of a Failure1 message, or 0 for any other. */
    public static int failure(Struct answer) {
        return answer.u8(1) == 0xf1 ? answer.u8(7) : 0;
    }

    public Struct exchange(Struct message) {
        queue.ok(send(message));
        return queue.ok(receive()).data();
    }

    /** One way, with the null group. Returns the target's last message. */
    public Struct authenticate(DhchapKey key) {
        return exchange(reply(exchange(negotiation(DhchapHash.SHA256, DhchapGroup.NULL)), key, null));
    }

    /** @param ownChallenge null for one-way authentication */
    public Struct reply(Struct challenge, DhchapKey key, byte[] ownChallenge) {
        hash = DhchapHash.withId(challenge.u8(8)).orElseThrow();
        DhchapGroup group = Stream.of(DhchapGroup.values())
                .filter(each -> each.id() == challenge.u8(9))
                .findAny()
                .orElseThrow();
        int length = hash.bytes();
        Struct reply = message(1, 2, 16 + 2 * length + group.bytes())
                .u8(6, length)
                .u16(10, group.bytes())
                .u32(12, SEQUENCE);
        sessionKey = new byte[0];
        if (group != DhchapGroup.NULL) {
            var own = new DiffieHellman(group);
            reply.bytes(16 + 2 * length, own.publicValue());
            try {
                sessionKey = hash.digest(own.sharedSecret(challenge.bytes(16 + length, group.bytes())));
            } catch (GeneralSecurityException e) {
                throw new AssertionError(e);
            }
        }
        if (ownChallenge != null) {
            reply.u8(8, 1).bytes(16 + length, ownChallenge);
        }
        return reply.bytes(
                16, response(key, challenge.bytes(16, length), challenge.u32(12), "HostHost", hostNqn, subsystemNqn));
    }

    public byte[] controllerResponse(DhchapKey key, byte[] ownChallenge) {
        return response(key, ownChallenge, SEQUENCE, "Controller", subsystemNqn, hostNqn);
    }

    private byte[] response(DhchapKey key, byte[] challenge, int sequence, String role, String own, String other) {
        return hash.hmac(
                key.transformedFor(own),
                sessionKey.length == 0 ? challenge : hash.hmac(sessionKey, challenge),
                Struct.allocate(7).u32(0, sequence).u16(4, TRANSACTION).toArray(),
                (role + own + "\0" + other).getBytes(UTF_8));
    }
}
