package io.nvmeof.auth;

import io.nvmeof.nvme.DhchapGroup;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import javax.crypto.KeyAgreement;
import javax.crypto.interfaces.DHPublicKey;
import javax.crypto.spec.DHParameterSpec;
import javax.crypto.spec.DHPublicKeySpec;

/** One side of one key agreement in an FFDHE group. */
public final class DiffieHellman {
    /** RFC 7919 asks for 400 bits in its largest group. */
    private static final int EXPONENT_BITS = 512;

    /** The primes of RFC 7919, which the JDK keeps to its TLS code, begin alike and differ in their last 96 bits. */
    private static final String COMMON_DIGITS = """
            FFFFFFFFFFFFFFFFADF85458A2BB4A9AAFDC5620273D3CF1D8B9C583CE2D3695A9E13641146433FBCC939DCE249B3EF9
            7D2FE363630C75D8F681B202AEC4617AD3DF1ED5D5FD65612433F51F5F066ED0856365553DED1AF3B557135E7F57C935
            984F0C70E0E68B77E2A689DAF3EFE8721DF158A136ADE73530ACCA4F483A797ABC0AB182B324FB61D108A94BB2C8E3FB
            B96ADAB760D7F4681D4F42A3DE394DF4AE56EDE76372BB190B07A7C8EE0A6D709E02FCE1CDF7E2ECC03404CD28342F61
            9172FE9CE98583FF8E4F1232EEF28183C3FE3B1B4C6FAD733BB5FCBC2EC22005C58EF1837D1683B2C6F34A26C1B2EFFA
            886B4238611FCFDCDE355B3B6519035BBC34F4DEF99C023861B46FC9D6E6C9077AD91D2691F7F7EE598CB0FAC186D91C
            AEFE130985139270B4130C93BC437944F4FD4452E2D74DD364F2E21E71F54BFF5CAE82AB9C9DF69EE86D2BC522363A0D
            ABC521979B0DEADA1DBF9A42D5C4484E0ABCD06BFA53DDEF3C1B20EE3FD59D7C25E41D2B669E1EF16E6F52C3164DF4FB
            7930E9E4E58857B6AC7D5F42D69F6D187763CF1D5503400487F55BA57E31CC7A7135C886EFB4318AED6A1E012D9E6832
            A907600A918130C46DC778F971AD0038092999A333CB8B7A1A1DB93D7140003C2A4ECEA9F98D0ACC0A8291CDCEC97DCF
            8EC9B55A7F88A46B4DB5A851F44182E1C68A007E5E0DD9020BFD64B645036C7A4E677D2C38532A3A23BA4442CAF53EA6
            3BB454329B7624C8917BDD64B1C0FD4CB38E8C334C701C3ACDAD0657FCCFEC719B1F5C3E4E46041F388147FB4CFDB477
            A52471F7A9A96910B855322EDB6340D8A00EF092350511E30ABEC1FFF9E3A26E7FB29F8C183023C3587E38DA0077D9B4
            763E4E4B94B2BBC194C6651E77CAF992EEAAC0232A281BF6B3A739C1226116820AE8DB5847A67CBEF9C9091B462D538C
            D72B03746AE77F5E62292C311562A846505DC82DB854338AE49F5235C95B91178CCF2DD5CACEF403EC9D1810C6272B04
            5B3B71F9DC6B80D63FDD4A8E9ADB1E6962A69526D43161C1A41D570D7938DAD4A40E329CCFF46AAA36AD004CF600C838
            1E425A31D951AE64FDB23FCEC9509D43687FEB69EDD1CC5E0B8CC3BDF64B10EF86B63142A3AB8829555B2F747C932665
            CB2C0F1CC01BD70229388839D2AF05E454504AC78B7582822846C0BA35C35F5C59160CC046FD8251541FC68C9C86B022
            BB7099876A460E7451A8A93109703FEE1C217E6C3826E52C51AA691E0E423CFC99E9E31650C1217B624816CDAD9A95F9
            D5B8019488D9C0A0A1FE3075A577E23183F81D4A3F2FA4571EFC8CE0BA8A4FE8B6855DFE72B0A66EDED2FBABFBE58A30
            FAFABE1C5D71A87E2F741EF8C1FE86FEA6BBFDE530677F0D97D11D49F7A8443D0822E506A9F4614E011E2A94838FF88C
            D68C8BB7""".replace("\n", "");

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
        String own = switch (group) {
            case NULL -> throw new IllegalArgumentException("The null group has no prime");
            case FFDHE2048 -> "61285C97";
            case FFDHE3072 -> "66C62E37";
            case FFDHE4096 -> "5E655F6A";
            case FFDHE6144 -> "D0E40E65";
            case FFDHE8192 -> "C5C6424C";
        };
        String end = own + "FFFFFFFFFFFFFFFF";
        return new BigInteger(COMMON_DIGITS.substring(0, 2 * group.bytes() - end.length()) + end, 16);
    }
}
