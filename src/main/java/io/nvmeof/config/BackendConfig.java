package io.nvmeof.config;

import static io.nvmeof.config.field.ConfigException.invalid;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import io.nvmeof.config.field.BackendType;
import io.nvmeof.config.field.Fields;
import io.nvmeof.config.spec.BackendSpec;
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

    /** @param path follows from the volume, as {@link Pools#pathOf} gives it */
    record Volume(String volume, String path, Seen seen) implements BackendConfig {
        /** A host is told the size of Ceph's image also while another target has it. */
        public Volume locatedIn(Pools pools) {
            VolumeConfig config = pools.volume(volume);
            long bytes = pools.poolOf(config).ceph() == null ? seen.bytes : Math.max(seen.bytes, config.size());
            return new Volume(
                    volume, pools.pathOf(config).toString(), new Seen(seen.created, seen.existing, seen.diskId, bytes));
        }

        @Override
        public BackendConfig storage() {
            return path.startsWith("/") ? new File(path, null, false, seen) : this;
        }
    }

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

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String volume,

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
            case VOLUME ->
                new Volume(
                        Fields.required("backend.volume", all.volume), Fields.required("backend.path", all.path), seen);
        };
    }

    /** @param named whether the namespace states an identifier; one that does not is a new disk, whatever it was copied from */
    static BackendConfig from(BackendSpec spec, @Nullable BackendConfig old, boolean named, Pools pools) {
        if (spec.type() == null) {
            throw invalid("backend.type", "is required: volume, file, device, memory or \"null\" (in quotes)");
        }
        BackendType type = Fields.choice("backend.type", spec.type(), BackendType.class);
        refuseIf(
                type == BackendType.VOLUME ? spec.path() != null : spec.volume() != null,
                type == BackendType.VOLUME ? "backend.path" : "backend.volume",
                type);
        String path = type == BackendType.VOLUME
                ? pathOfVolume(spec, pools)
                : spec.path() == null ? null : Fields.path("backend.path", spec.path());
        Long size = spec.size() == null ? null : spec.size().bytes();
        boolean preallocate = Boolean.TRUE.equals(spec.preallocate());
        boolean existing = Boolean.TRUE.equals(spec.existing())
                && named
                && (type == BackendType.FILE || type == BackendType.VOLUME)
                && old == null;
        boolean inPlace = old != null && old.type() == type && Objects.equals(old.path(), path);
        Long keptSize = size == null && old != null && inPlace ? old.size() : size;
        BackendConfig made = of(new Stored(type, path, spec.volume(), keptSize, preallocate, false, existing, null, 0));
        refuseIf(path != null && made.path() == null, "backend.path", type);
        refuseIf(size != null && made.size() == null, "backend.size", type);
        refuseIf(preallocate && !made.preallocate(), "backend.preallocate", type);
        made = old != null && old.sameStorageAs(made) ? made.with(old.seen()) : made;
        return made instanceof Volume volume ? volume.locatedIn(pools) : made;
    }

    private static String pathOfVolume(BackendSpec spec, Pools pools) {
        ImageKey key = new ImageKey(Fields.required("backend.volume", spec.volume()), null);
        if (!pools.has(key)) {
            throw invalid("backend.volume", "there is no " + key + ", or it is not ready");
        }
        return pools.pathOf(key).toString();
    }

    private static void refuseIf(boolean given, String field, BackendType type) {
        if (given) {
            throw invalid(field, "does not apply to a " + type.label() + " backend");
        }
    }

    default BackendType type() {
        return switch (this) {
            case File _ -> BackendType.FILE;
            case Device _ -> BackendType.DEVICE;
            case Memory _ -> BackendType.MEMORY;
            case Null _ -> BackendType.NULL;
            case Volume _ -> BackendType.VOLUME;
        };
    }

    default @Nullable String path() {
        return null;
    }

    default @Nullable String volume() {
        return null;
    }

    /** What is opened for it. A volume in a folder is served as the file that it is. */
    default BackendConfig storage() {
        return this;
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
        return storage().type() == other.storage().type() && Objects.equals(path(), other.path());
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

    default BackendConfig with(Seen seen) {
        return of(storedWith(seen));
    }

    @JsonValue
    default Stored stored() {
        return storedWith(seen());
    }

    private Stored storedWith(Seen seen) {
        return new Stored(
                type(), path(), volume(), size(), preallocate(), seen.created, seen.existing, seen.diskId, seen.bytes);
    }

    default BackendSpec spec() {
        Long size = size();
        return new BackendSpec(
                type().label(),
                volume() == null ? path() : null,
                volume(),
                size == null ? null : new BackendSpec.Size(size),
                preallocate() ? true : null,
                ((this instanceof File || this instanceof Volume) && seen().existing()) ? true : null);
    }
}
