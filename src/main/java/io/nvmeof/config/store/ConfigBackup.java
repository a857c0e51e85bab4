package io.nvmeof.config.store;

import static io.nvmeof.config.field.ConfigException.conflict;
import static io.nvmeof.config.field.ConfigException.invalid;

import io.nvmeof.config.Configuration;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.CipherOutputStream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A whole configuration with its keys, encrypted under a passphrase that is on the node and never passes the API. It is
 * a line that names the version, a salt, a nonce, and then the stored form, compressed, under AES-256-GCM.
 */
public final class ConfigBackup {
    private static final byte[] HEADER = "nvmeof-config-backup 1\n".getBytes(StandardCharsets.US_ASCII);
    private static final int SALT_BYTES = 16;
    private static final int NONCE_BYTES = 12;
    private static final int START = HEADER.length + SALT_BYTES + NONCE_BYTES;
    private static final int TAG_BITS = 128;
    private static final int KEY_BITS = 256;
    private static final int PBKDF2_ROUNDS = 600_000;

    private ConfigBackup() {}

    public static byte[] seal(Configuration config, String passphrase) {
        byte[] start = new byte[START];
        new SecureRandom().nextBytes(start);
        System.arraycopy(HEADER, 0, start, 0, HEADER.length);
        try {
            ByteArrayOutputStream backup = new ByteArrayOutputStream();
            backup.write(start);
            try (OutputStream out = new GZIPOutputStream(
                    new CipherOutputStream(backup, cipher(Cipher.ENCRYPT_MODE, start, passphrase)))) {
                for (byte[] piece : ConfigStore.encode(config)) {
                    out.write(piece);
                }
            }
            return backup.toByteArray();
        } catch (GeneralSecurityException | IOException e) {
            throw new AssertionError("every JDK has these ciphers, and memory takes every write", e);
        }
    }

    public static Configuration open(byte[] backup, String passphrase) {
        if (backup.length < START + TAG_BITS / Byte.SIZE
                || !Arrays.equals(backup, 0, HEADER.length, HEADER, 0, HEADER.length)) {
            throw invalid(
                    "",
                    "the body is not a backup of a configuration, or is from a newer release; send the file with curl --data-binary");
        }
        try {
            byte[] packed =
                    cipher(Cipher.DECRYPT_MODE, backup, passphrase).doFinal(backup, START, backup.length - START);
            try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(packed))) {
                return ConfigStore.decode(in.readAllBytes()).orElseThrow(IOException::new);
            }
        } catch (AEADBadTagException e) {
            throw invalid("", "the backup is damaged, or was made with another passphrase than this node's");
        } catch (IOException e) {
            throw conflict("the backup is from a newer release; restore it with that one");
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has these ciphers", e);
        }
    }

    private static Cipher cipher(int mode, byte[] start, String passphrase) throws GeneralSecurityException {
        byte[] salt = Arrays.copyOfRange(start, HEADER.length, HEADER.length + SALT_BYTES);
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(passphrase.toCharArray(), salt, PBKDF2_ROUNDS, KEY_BITS))
                .getEncoded();
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
                mode,
                new SecretKeySpec(key, "AES"),
                new GCMParameterSpec(TAG_BITS, start, START - NONCE_BYTES, NONCE_BYTES));
        cipher.updateAAD(HEADER);
        return cipher;
    }
}
