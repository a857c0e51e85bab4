package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.nvmeof.config.spec.NamespaceSpec;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The names by which hosts know a namespace, in lower-case hexadecimal. All zeros means that it has no such name. */
public record Identifiers(String uuid, String nguid, String eui64) {
    public static final String NO_UUID = "00000000-0000-0000-0000-000000000000";
    public static final String NO_NGUID = "0".repeat(32);
    public static final String NO_EUI64 = "0".repeat(16);

    public static Identifiers from(NamespaceSpec spec, @Nullable Identifiers old) {
        String uuid;
        if (spec.uuid() != null) {
            uuid = asUuid(hex("uuid", spec.uuid(), NO_NGUID.length())).toString();
        } else {
            uuid = old != null ? old.uuid : UUID.randomUUID().toString();
        }
        String nguid;
        if (spec.nguid() != null) {
            nguid = hex("nguid", spec.nguid(), NO_NGUID.length());
        } else if (old != null) {
            nguid = old.nguid;
        } else {
            // Taken from the UUID, so that two targets given one UUID show hosts one disk.
            nguid = (uuid.equals(NO_UUID) ? UUID.randomUUID().toString() : uuid).replace("-", "");
        }
        String keptEui64 = old != null ? old.eui64 : NO_EUI64;
        return new Identifiers(
                uuid, nguid, spec.eui64() != null ? hex("eui64", spec.eui64(), NO_EUI64.length()) : keptEui64);
    }

    /** Those that are not all zeros. No two kinds have the same form. */
    public List<String> present() {
        List<String> names = new ArrayList<>(3);
        if (!uuid.equals(NO_UUID)) {
            names.add(uuid);
        }
        if (!nguid.equals(NO_NGUID)) {
            names.add(nguid);
        }
        if (!eui64.equals(NO_EUI64)) {
            names.add(eui64);
        }
        return List.copyOf(names);
    }

    /** What hosts tell a disk by: each of its identifiers, or its place if it has none. Never empty. */
    public List<String> namesAt(NamespaceKey key) {
        List<String> names = present();
        return names.isEmpty() ? List.of(standIn(key)) : names;
    }

    /** A short name for a namespace that has no identifier. */
    public static String standIn(NamespaceKey key) {
        return "@" + UUID.nameUUIDFromBytes((key.nqn() + "\n" + key.nsid()).getBytes(UTF_8));
    }

    public static String hex(String field, String text, int digits) {
        String hex = text.toLowerCase(Locale.ROOT).replace("-", "").replace(":", "");
        if (hex.startsWith("0x")) {
            hex = hex.substring(2);
        } else if (hex.startsWith("{") && hex.endsWith("}")) {
            hex = hex.substring(1, hex.length() - 1);
        }
        if (hex.length() != digits || !hex.chars().allMatch(HexFormat::isHexDigit)) {
            throw invalid(field, quote(text) + " must be " + digits + " hexadecimal digits");
        }
        return hex;
    }

    /** @param hex 32 digits */
    public static UUID asUuid(String hex) {
        return new UUID(HexFormat.fromHexDigitsToLong(hex, 0, 16), HexFormat.fromHexDigitsToLong(hex, 16, 32));
    }
}
