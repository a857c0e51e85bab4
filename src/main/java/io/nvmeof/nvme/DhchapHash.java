package io.nvmeof.nvme;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The hash functions of DH-HMAC-CHAP. */
public enum DhchapHash {
    SHA256(1, 32),
    SHA384(2, 48),
    SHA512(3, 64);

    private final int id;
    private final int bytes;

    DhchapHash(int id, int bytes) {
        this.id = id;
        this.bytes = bytes;
    }

    public static Optional<DhchapHash> withId(int id) {
        return Arrays.stream(values()).filter(hash -> hash.id == id).findAny();
    }

    public int id() {
        return id;
    }

    public int bytes() {
        return bytes;
    }

    public byte[] digest(byte[] message) {
        try {
            return MessageDigest.getInstance("SHA-" + bytes * Byte.SIZE).digest(message);
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    public byte[] hmac(byte[] key, byte[]... parts) {
        try {
            Mac mac = Mac.getInstance("Hmac" + name());
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            Arrays.stream(parts).forEach(mac::update);
            return mac.doFinal();
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
