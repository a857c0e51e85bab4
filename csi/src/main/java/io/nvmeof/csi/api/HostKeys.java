package io.nvmeof.csi.api;

import static io.grpc.Status.Code.INVALID_ARGUMENT;
import static io.nvmeof.csi.api.Calls.refuse;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.spec.NamedParameterSpec;
import java.security.spec.XECPrivateKeySpec;
import java.security.spec.XECPublicKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import javax.crypto.KeyAgreement;

/**
 * The DH-HMAC-CHAP keys of one publication, which the controller and the node each work out by X25519, so that none is
 * ever in Kubernetes. The node's public value is in its id. The controller's is made for the publication, and is in the host NQN.
 */
public record HostKeys(String host, String controller) {
    public static final int SECRET_BYTES = 32;
    private static final BigInteger BASE_POINT = BigInteger.valueOf(9);

    public static byte[] newSecret() {
        byte[] secret = new byte[SECRET_BYTES];
        new SecureRandom().nextBytes(secret);
        return secret;
    }

    /** In 64 hexadecimal digits. */
    public static String publicValueOf(byte[] secret) {
        return HexFormat.of().formatHex(multiply(secret, BASE_POINT));
    }

    public static HostKeys agree(byte[] ownSecret, String othersPublicValue, String hostNqn) {
        byte[] littleEndian = HexFormat.of().parseHex(othersPublicValue);
        byte[] bigEndian = new byte[SECRET_BYTES];
        for (int i = 0; i < SECRET_BYTES; i++) {
            bigEndian[i] = littleEndian[SECRET_BYTES - 1 - i];
        }
        byte[] shared = multiply(ownSecret, new BigInteger(1, bigEndian));
        return new HostKeys(key(shared, "host " + hostNqn), key(shared, "controller " + hostNqn));
    }

    private static byte[] multiply(byte[] scalar, BigInteger point) {
        try {
            KeyFactory keys = KeyFactory.getInstance("X25519");
            KeyAgreement agreement = KeyAgreement.getInstance("X25519");
            agreement.init(keys.generatePrivate(new XECPrivateKeySpec(NamedParameterSpec.X25519, scalar)));
            agreement.doPhase(keys.generatePublic(new XECPublicKeySpec(NamedParameterSpec.X25519, point)), true);
            return agreement.generateSecret();
        } catch (GeneralSecurityException e) {
            throw refuse(INVALID_ARGUMENT, "no key can be agreed with this node: " + e.getMessage());
        }
    }

    /** As {@code nvme gen-dhchap-key} writes one: the secret, and its CRC-32. */
    private static String key(byte[] shared, String use) {
        byte[] secret = digest(shared, use.getBytes(UTF_8));
        CRC32 crc = new CRC32();
        crc.update(secret);
        byte[] both = ByteBuffer.allocate(secret.length + Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(secret)
                .putInt((int) crc.getValue())
                .array();
        return "DHHC-1:00:" + Base64.getEncoder().encodeToString(both) + ":";
    }

    static byte[] digest(byte[]... parts) {
        try {
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            Stream.of(parts).forEach(sha256::update);
            return sha256.digest();
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    @Override
    public String toString() {
        return "(keys)";
    }
}
