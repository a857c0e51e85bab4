package io.nvmeof.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.auth.AuthenticationFailure.Explanation;
import io.nvmeof.nvme.DhchapGroup;
import io.nvmeof.nvme.DhchapHash;
import io.nvmeof.nvme.DhchapKey;
import io.nvmeof.nvme.Struct;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cryptography of one transaction: the challenge to the host, the check of its response, and ours. */
final class Challenge {
    /** Taken in this order from what a host offers, when the operator has not chosen. */
    private static final List<DhchapGroup> GROUPS = List.of(
            DhchapGroup.FFDHE2048,
            DhchapGroup.FFDHE3072,
            DhchapGroup.FFDHE4096,
            DhchapGroup.FFDHE6144,
            DhchapGroup.FFDHE8192,
            DhchapGroup.NULL);

    private static final SecureRandom RANDOM = new SecureRandom();
    private static final AtomicInteger SEQUENCE = new AtomicInteger(RANDOM.nextInt());

    private final String hostNqn;
    private final String subsystemNqn;
    private final int transaction;
    private final DhchapHash hash;
    private final DhchapGroup group;
    private final @Nullable DiffieHellman agreement;
    private final int sequence = SEQUENCE.updateAndGet(last -> last == -1 ? 1 : last + 1);
    private final byte[] value;

    Challenge(String hostNqn, String subsystemNqn, int transaction, Messages.Offer offer, Credentials credentials)
            throws AuthenticationFailure {
        this.hostNqn = hostNqn;
        this.subsystemNqn = subsystemNqn;
        this.transaction = transaction;
        hash = (credentials.hash() == null ? Stream.of(DhchapHash.values()) : Stream.of(credentials.hash()))
                .filter(each -> offer.hashes().contains(each.id()))
                .findFirst()
                .orElseThrow(() -> new AuthenticationFailure(
                        Explanation.HASH_NOT_USABLE, "the host offered no hash that it may use"));
        group = (credentials.group() == null ? GROUPS.stream() : Stream.of(credentials.group()))
                .filter(each -> offer.groups().contains(each.id()))
                .findFirst()
                .orElseThrow(() -> new AuthenticationFailure(
                        Explanation.GROUP_NOT_USABLE, "the host offered no Diffie-Hellman group that it may use"));
        agreement = group == DhchapGroup.NULL ? null : new DiffieHellman(group);
        value = new byte[hash.bytes()];
        RANDOM.nextBytes(value);
    }

    Struct message() {
        return Messages.challenge(
                transaction, hash, group, sequence, value, agreement == null ? new byte[0] : agreement.publicValue());
    }

    Messages.Reply parseReply(Struct message) throws AuthenticationFailure {
        return Messages.parseReply(message, hash, group);
    }

    /** Returns the Success1 message, if the host has one of these keys. */
    Struct verify(Messages.Reply reply, List<Credentials.Keys> valid) throws AuthenticationFailure {
        byte[] sessionKey = sessionKey(reply.publicValue());
        Credentials.Keys proved = null;
        for (Credentials.Keys keys : valid) {
            byte[] expected = respond(keys.host(), sessionKey, value, sequence, "HostHost", hostNqn, subsystemNqn);
            if (MessageDigest.isEqual(expected, reply.response()) && proved == null) {
                proved = keys;
            }
        }
        if (proved == null) {
            throw new AuthenticationFailure(Explanation.FAILED, "the host's key is wrong");
        }
        byte[] theirs = reply.challenge();
        if (theirs == null) {
            return Messages.success1(transaction, hash, new byte[0]);
        }
        if (MessageDigest.isEqual(theirs, value)) {
            throw new AuthenticationFailure(Explanation.FAILED, "the host sent our own challenge back");
        }
        DhchapKey own = proved.controller();
        if (own == null) {
            throw new AuthenticationFailure(
                    Explanation.FAILED, "the host asked the controller to prove itself, and no controller key is set");
        }
        return Messages.success1(
                transaction,
                hash,
                respond(own, sessionKey, theirs, reply.sequence(), "Controller", subsystemNqn, hostNqn));
    }

    private byte @Nullable [] sessionKey(byte[] hostValue) throws AuthenticationFailure {
        try {
            return agreement == null ? null : hash.digest(agreement.sharedSecret(hostValue));
        } catch (GeneralSecurityException unusable) {
            throw new AuthenticationFailure(
                    Explanation.INCORRECT_PAYLOAD, "the host's Diffie-Hellman value is outside the group");
        }
    }

    private byte[] respond(
            DhchapKey key,
            byte @Nullable [] sessionKey,
            byte[] challenge,
            int sequenceNumber,
            String role,
            String proverNqn,
            String verifierNqn) {
        return hash.hmac(
                key.transformedFor(proverNqn),
                sessionKey == null ? challenge : hash.hmac(sessionKey, challenge),
                // The last byte says that no secure channel follows.
                Struct.allocate(7).u32(0, sequenceNumber).u16(4, transaction).toArray(),
                (role + proverNqn + '\0' + verifierNqn).getBytes(UTF_8));
    }
}
