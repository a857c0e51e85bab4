package io.nvmeof.drive.identity;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;
import static java.util.Objects.requireNonNull;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import io.nvmeof.storage.Marks;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * What lies at a backend's path.
 *
 * @param real the path with its links resolved, inside a storage root
 * @param key equal for all the names of one file or device
 */
public record FileOrDevice(Path real, Kind kind, Object key, long sizeBytes) {
    private static final int TYPE_MASK = 0xf000;
    private static final int TYPE_REGULAR = 0x8000;
    private static final int TYPE_BLOCK_DEVICE = 0x6000;

    public enum Kind {
        MISSING,
        FILE,
        DEVICE,
        OTHER
    }

    /** Touches the disk. Refuses a path that is not allowed. */
    public static FileOrDevice at(Path path, StorageRoots.View roots) {
        try {
            return atReal(roots.resolve(path));
        } catch (IOException e) {
            throw invalid("backend.path", "cannot reach " + quote(path.toString()) + ": " + IoErrors.reason(e));
        }
    }

    /** Nothing for a path that is not allowed, or cannot be reached. */
    public static Optional<Object> keyAt(Path path, StorageRoots.View roots) {
        try {
            return Optional.of(at(path, roots).key());
        } catch (ConfigException e) {
            return Optional.empty();
        }
    }

    public static FileOrDevice atReal(Path real) throws IOException {
        Map<String, Object> facts;
        try {
            facts = Files.readAttributes(real, "unix:mode,rdev,size,fileKey", LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException e) {
            return new FileOrDevice(real, Kind.MISSING, real, 0);
        }
        return switch ((int) requireNonNull(facts.get("mode")) & TYPE_MASK) {
            case TYPE_REGULAR ->
                new FileOrDevice(real, Kind.FILE, requireNonNull(facts.get("fileKey")), (long)
                        requireNonNull(facts.get("size")));
            case TYPE_BLOCK_DEVICE -> new FileOrDevice(real, Kind.DEVICE, requireNonNull(facts.get("rdev")), 0);
            default -> new FileOrDevice(real, Kind.OTHER, real, 0);
        };
    }

    /** Whether a path leads to another file or device than this one. One that leads nowhere does not. */
    public boolean isDisplacedAt(Path path) {
        try {
            return !Files.getAttribute(path, kind == Kind.DEVICE ? "unix:rdev" : "unix:fileKey")
                    .equals(key);
        } catch (IOException nothingThere) {
            return false;
        }
    }

    /** Opens this very file, and no other that has taken its name since. */
    public NativeFile open(boolean writable) throws NativeException {
        NativeFile file = NativeFile.open(real, writable, false);
        if (isDisplacedAt(file.path())) {
            file.close();
            throw new NativeException("it was replaced just now", Errno.EBUSY);
        }
        return file;
    }

    Marks marks() throws NativeException {
        return Marks.of(open(false));
    }

    public boolean exists() {
        return kind != Kind.MISSING;
    }

    public boolean isFile() {
        return kind == Kind.FILE;
    }
}
