package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.spec.BackendSpec;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A namespace's storage.
 *
 * @param path absolute and normalised, with links not resolved; only for a file or a device
 * @param size for a file the least that it holds, if stated; for memory and null the capacity
 * @param created whether the target made this file, and so may delete it when asked to
 * @param existing whether the namespace's identity has been given to data, here or on another target
 * @param diskId the WWID or device-mapper UUID that the device had when it was first used
 * @param seenBytes the size that a file or device had when it was last open, or 0
 */
public record BackendConfig(
        BackendType type,
        @Nullable String path,
        @Nullable Long size,
        boolean preallocate,
        boolean created,
        boolean existing,
        @Nullable String diskId,
        long seenBytes) {

    public BackendConfig {
        existing = existing || created || seenBytes > 0;
    }

    /** @param named whether the namespace states an identifier; one that does not is a new disk, whatever it was copied from */
    static BackendConfig from(BackendSpec spec, @Nullable BackendConfig old, boolean named) {
        if (spec.type() == null) {
            throw invalid("backend.type", "is required: file, device, memory or \"null\" (in quotes)");
        }
        BackendType type = BackendType.of(spec.type());
        String path = type.hasPath() ? normalise(Fields.required("backend.path", spec.path())) : null;
        boolean preallocate = Boolean.TRUE.equals(spec.preallocate());
        refuseIf(!type.hasPath() && spec.path() != null, "backend.path", type);
        refuseIf(type == BackendType.DEVICE && spec.size() != null, "backend.size", type);
        refuseIf(type != BackendType.FILE && preallocate, "backend.preallocate", type);
        boolean existing = Boolean.TRUE.equals(spec.existing()) && named && type == BackendType.FILE && old == null;

        BackendConfig same = old != null && old.type == type && Objects.equals(old.path, path) ? old : null;
        Long size = same == null ? null : same.size;
        if (spec.size() != null) {
            size = spec.size().bytes();
        }
        if (!type.hasPath() && size == null) {
            throw invalid("backend.size", "is required for a " + type.label() + " backend");
        }
        return same == null
                ? new BackendConfig(type, path, size, preallocate, false, existing, null, 0)
                : new BackendConfig(
                        type, path, size, preallocate, same.created, same.existing, same.diskId, same.seenBytes);
    }

    private static void refuseIf(boolean given, String field, BackendType type) {
        if (given) {
            throw invalid(field, "does not apply to a " + type.label() + " backend");
        }
    }

    public static String normalise(String text) {
        Path path;
        try {
            path = Path.of(Fields.text("backend.path", text, Limits.PATH_BYTES));
        } catch (InvalidPathException e) {
            throw invalid("backend.path", quote(text) + " needs a UTF-8 locale; start the target with LANG=C.UTF-8");
        }
        if (!path.isAbsolute()) {
            throw invalid("backend.path", quote(text) + " must be an absolute path under a storage root");
        }
        for (Path name : path) {
            if (name.toString().equals("..")) {
                throw invalid("backend.path", quote(text) + " must not contain '..'");
            }
        }
        return path.normalize().toString();
    }

    /** The path of a file or a device. */
    public Path location() {
        return Path.of(requireNonNull(path));
    }

    public boolean sameStorageAs(BackendConfig other) {
        return type == other.type && Objects.equals(path, other.path);
    }

    /** The size to show hosts while the backend cannot be asked. */
    public long knownBytes() {
        return Math.max(seenBytes, size == null ? 0 : size);
    }

    public BackendConfig withCreated(boolean newCreated) {
        return new BackendConfig(type, path, size, preallocate, newCreated, existing, diskId, seenBytes);
    }

    public BackendConfig asSeen(@Nullable String newDiskId, long bytes) {
        return new BackendConfig(type, path, size, preallocate, created, existing, newDiskId, bytes);
    }

    BackendSpec spec() {
        return new BackendSpec(
                type.label(),
                path,
                size == null ? null : new BackendSpec.Size(size),
                preallocate ? true : null,
                (existing && type == BackendType.FILE) ? true : null);
    }
}
