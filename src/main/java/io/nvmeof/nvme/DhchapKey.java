package io.nvmeof.nvme;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A DH-HMAC-CHAP secret. Neither {@link #toString()} nor an exception shows any of it. */
public final class DhchapKey {
    private static final Pattern FORMAT =
            Pattern.compile("DHHC-1:0([0-3]):([A-Za-z0-9+/]+={0,2}):?", Pattern.CASE_INSENSITIVE);
    private static final Set<Integer> SECRET_BYTES = Set.of(32, 48, 64);

    private final int hashId;
    private final byte[] secret;

    private DhchapKey(int hashId, byte[] secret) {
        this.hashId = hashId;
        this.secret = secret;
    }

    /**
     * Reads what {@code nvme gen-dhchap-key} prints.
     *
     * @throws IllegalArgumentException whose message completes "the key ..."
     */
    public static DhchapKey parse(String text) {
        Matcher parts = FORMAT.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("must have the form that nvme gen-dhchap-key prints");
        }
        byte[] decoded;
        try {
            decoded = Base64.getDecoder().decode(parts.group(2));
        } catch (IllegalArgumentException malformed) {
            throw new IllegalArgumentException("is cut short: it is not whole Base64");
        }
        int length = decoded.length - Integer.BYTES;
        if (!SECRET_BYTES.contains(length)) {
            throw new IllegalArgumentException("must hold a secret of 32, 48 or 64 bytes");
        }
        var key = new DhchapKey(Integer.parseInt(parts.group(1)), Arrays.copyOf(decoded, length));
        if (!MessageDigest.isEqual(key.withChecksum(), decoded)) {
            throw new IllegalArgumentException("fails its CRC check: it was mistyped or damaged");
        }
        return key;
    }

    private byte[] withChecksum() {
        var crc = new CRC32();
        crc.update(secret);
        return Struct.allocate(secret.length + Integer.BYTES)
                .bytes(0, secret)
                .u32(secret.length, (int) crc.getValue())
                .toArray();
    }

    /** The text that {@link #parse} reads. Only for the store. */
    public String reveal() {
        return "DHHC-1:0" + hashId + ":" + Base64.getEncoder().encodeToString(withChecksum()) + ":";
    }

    /** The key with which the owner of this NQN answers a challenge. */
    public byte[] transformedFor(String nqn) {
        return DhchapHash.withId(hashId)
                .map(hash -> hash.hmac(secret, (nqn + "NVMe-over-Fabrics").getBytes(UTF_8)))
                .orElseGet(secret::clone);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DhchapKey key && hashId == key.hashId && MessageDigest.isEqual(secret, key.secret);
    }

    /** Tells nothing of the secret. */
    @Override
    public int hashCode() {
        return hashId;
    }

    @Override
    public String toString() {
        return "(a key)";
    }
}
