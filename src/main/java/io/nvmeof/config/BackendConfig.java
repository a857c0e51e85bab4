package io.nvmeof.config;

import static io.nvmeof.config.ConfigException.invalid;
import static io.nvmeof.config.ConfigException.quote;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.nvmeof.config.spec.BackendSpec;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What keeps a namespace's blocks. Each kind has the fields that apply to it, and answers for the others that it has none.
 * A path is absolute and normalised, with links not resolved.
 */
public sealed interface BackendConfig {
    /** @param size the least that it holds, if stated */
    record File(String path, @Nullable Long size, boolean preallocate, Seen seen) implements BackendConfig {}

    record Device(String path, Seen seen) implements BackendConfig {}

    record Memory(Long size) implements BackendConfig {}

    record Null(Long size) implements BackendConfig {}

    /**
     * What the target has learned of a backend that outlives it.
     *
     * @param created whether the target made this file, and so may delete it when asked to
     * @param existing whether the namespace's identity has been given to data, here or on another target
     * @param diskId the WWID or device-mapper UUID that the device had when it was first used
     * @param bytes the size that it had when it was last open, or 0
     */
    record Seen(boolean created, boolean existing, @Nullable String diskId, long bytes) {
        static final Seen NOTHING = new Seen(false, false, null, 0);

        public Seen {
            existing = existing || created || bytes > 0;
        }
    }

    /** The form in which every kind is stored. */
    record Stored(
            BackendType type,
            @Nullable String path,
            @Nullable Long size,
            boolean preallocate,
            boolean created,
            boolean existing,
            @Nullable String diskId,
            long seenBytes) {}

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static BackendConfig of(Stored all) {
        Seen seen = new Seen(all.created, all.existing, all.diskId, all.seenBytes);
        return switch (all.type) {
            case FILE -> new File(Fields.required("backend.path", all.path), all.size, all.preallocate, seen);
            case DEVICE -> new Device(Fields.required("backend.path", all.path), seen);
            case MEMORY -> new Memory(Fields.required("backend.size", all.size));
            case NULL -> new Null(Fields.required("backend.size", all.size));
        };
    }

    /** @param named whether the namespace states an identifier; one that does not is a new disk, whatever it was copied from */
    static BackendConfig from(BackendSpec spec, @Nullable BackendConfig old, boolean named) {
        if (spec.type() == null) {
            throw invalid("backend.type", "is required: file, device, memory or \"null\" (in quotes)");
        }
        BackendType type = Fields.choice("backend.type", spec.type(), BackendType.class);
        String path = spec.path() == null ? null : normalise(spec.path());
        Long size = spec.size() == null ? null : spec.size().bytes();
        boolean preallocate = Boolean.TRUE.equals(spec.preallocate());
        boolean existing = Boolean.TRUE.equals(spec.existing()) && named && type == BackendType.FILE && old == null;
        BackendConfig made = old != null && old.type() == type && Objects.equals(old.path(), path)
                ? of(new Stored(type, path, size == null ? old.size() : size, preallocate, false, false, null, 0))
                        .with(old.seen())
                : of(new Stored(type, path, size, preallocate, false, existing, null, 0));
        refuseIf(path != null && made.path() == null, "backend.path", type);
        refuseIf(size != null && made.size() == null, "backend.size", type);
        refuseIf(preallocate && !made.preallocate(), "backend.preallocate", type);
        return made;
    }

    private static void refuseIf(boolean given, String field, BackendType type) {
        if (given) {
            throw invalid(field, "does not apply to a " + type.label() + " backend");
        }
    }

    static String normalise(String text) {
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

    default BackendType type() {
        return switch (this) {
            case File _ -> BackendType.FILE;
            case Device _ -> BackendType.DEVICE;
            case Memory _ -> BackendType.MEMORY;
            case Null _ -> BackendType.NULL;
        };
    }

    default @Nullable String path() {
        return null;
    }

    default @Nullable Long size() {
        return null;
    }

    default boolean preallocate() {
        return false;
    }

    default Seen seen() {
        return Seen.NOTHING;
    }

    default boolean sameStorageAs(BackendConfig other) {
        return type() == other.type() && Objects.equals(path(), other.path());
    }

    /** The size to show hosts while the backend cannot be asked. */
    default long knownBytes() {
        return Math.max(seen().bytes(), requireNonNullElse(size(), 0L));
    }

    default BackendConfig withCreated(boolean created) {
        return with(new Seen(created, seen().existing(), seen().diskId(), seen().bytes()));
    }

    default BackendConfig asSeen(@Nullable String diskId, long bytes) {
        return with(new Seen(seen().created(), seen().existing(), diskId, bytes));
    }

    private BackendConfig with(Seen seen) {
        return of(storedWith(seen));
    }

    @JsonValue
    default Stored stored() {
        return storedWith(seen());
    }

    private Stored storedWith(Seen seen) {
        return new Stored(type(), path(), size(), preallocate(), seen.created, seen.existing, seen.diskId, seen.bytes);
    }

    default BackendSpec spec() {
        Long size = size();
        return new BackendSpec(
                type().label(),
                path(),
                size == null ? null : new BackendSpec.Size(size),
                preallocate() ? true : null,
                (this instanceof File && seen().existing()) ? true : null);
    }
}
