package io.nvmeof.auth;

import io.nvmeof.nvme.DhchapGroup;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.crypto.KeyAgreement;
import javax.crypto.interfaces.DHPublicKey;
import javax.crypto.spec.DHParameterSpec;
import javax.crypto.spec.DHPublicKeySpec;

/** One side of one key agreement in an FFDHE group. */
public final class DiffieHellman {
    /** RFC 7919 asks for 400 bits in its largest group. */
    private static final int EXPONENT_BITS = 512;

    private static final Map<DhchapGroup, BigInteger> PRIMES = new ConcurrentHashMap<>();

    private final DhchapGroup group;
    private final KeyPair own;

    public DiffieHellman(DhchapGroup group) {
        this.group = group;
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("DH");
            generator.initialize(new DHParameterSpec(prime(group), BigInteger.TWO, EXPONENT_BITS));
            own = generator.generateKeyPair();
        } catch (GeneralSecurityException missing) {
            throw new IllegalStateException(missing);
        }
    }

    /** Big-endian, in the group's full width. */
    public byte[] publicValue() {
        byte[] signed = ((DHPublicKey) own.getPublic()).getY().toByteArray();
        byte[] padded = new byte[group.bytes()];
        int length = Math.min(signed.length, padded.length);
        System.arraycopy(signed, signed.length - length, padded, padded.length - length, length);
        return padded;
    }

    /** @throws GeneralSecurityException if the peer's value is outside the group, or gives the secret away */
    public byte[] sharedSecret(byte[] peerValue) throws GeneralSecurityException {
        var peer = new DHPublicKeySpec(new BigInteger(1, peerValue), prime(group), BigInteger.TWO);
        KeyAgreement agreement = KeyAgreement.getInstance("DH");
        agreement.init(own.getPrivate());
        agreement.doPhase(KeyFactory.getInstance("DH").generatePublic(peer), true);
        return agreement.generateSecret();
    }

    static BigInteger prime(DhchapGroup group) {
        return PRIMES.computeIfAbsent(group, DiffieHellman::derivePrime);
    }

    /** The JDK keeps these primes to its TLS code, so they come from RFC 7919's formula, with its offsets. */
    private static BigInteger derivePrime(DhchapGroup group) {
        int offset = switch (group) {
            case NULL -> throw new IllegalArgumentException("The null group has no prime");
            case FFDHE2048 -> 560_316;
            case FFDHE3072 -> 2_625_351;
            case FFDHE4096 -> 5_736_041;
            case FFDHE6144 -> 15_705_020;
            case FFDHE8192 -> 10_965_728;
        };
        int bits = group.bits();
        return BigInteger.ONE
                .shiftLeft(bits)
                .subtract(BigInteger.ONE.shiftLeft(bits - 64))
                .add(scaledE(bits - 130).add(BigInteger.valueOf(offset)).shiftLeft(64))
                .subtract(BigInteger.ONE);
    }

    /** The whole part of e times two to this power. */
    private static BigInteger scaledE(int power) {
        int guardBits = 64;
        BigInteger sum = BigInteger.ZERO;
        BigInteger term = BigInteger.ONE.shiftLeft(power + guardBits);
        for (int n = 1; term.signum() > 0; n++) {
            sum = sum.add(term);
            term = term.divide(BigInteger.valueOf(n));
        }
        return sum.shiftRight(guardBits);
    }
}
