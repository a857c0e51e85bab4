package io.nvmeof.config;

import io.nvmeof.config.field.Fields;
import io.nvmeof.config.spec.TokenSpec;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A named token of the API. It belongs to no file and is in no document.
 *
 * @param sha256 of the token, in hexadecimal; the token is random and long, so the hash needs no salt
 */
public record TokenConfig(String name, Role role, String sha256, long createdEpochSecond)
        implements Owned<TokenConfig> {
    public enum Role {
        /** It changes nothing, and sees neither keys nor the data of disks. */
        READER,
        ADMIN
    }

    /** @param secret the token, if there is no old one */
    public static TokenConfig from(String name, TokenSpec spec, @Nullable TokenConfig old, String secret, Instant now) {
        Fields.matches("name", spec.name(), name);
        Role role = Fields.choice("role", Fields.required("role", spec.role()), Role.class);
        return old == null
                ? new TokenConfig(Fields.name("name", name), role, hashOf(secret), now.getEpochSecond())
                : new TokenConfig(name, role, old.sha256, old.createdEpochSecond);
    }

    public static String hashOf(String token) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    @Override
    public @Nullable String file() {
        return null;
    }

    @Override
    public TokenConfig withFile(@Nullable String file) {
        return this;
    }

    @Override
    public TokenSpec spec() {
        return new TokenSpec(name, Fields.label(role));
    }
}
